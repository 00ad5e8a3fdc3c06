// A file is read as it declares, or in the only plausible way, or is refused with a remedy that
// works. The values are worked out by hand.

#include "support/readings.hpp"

#include "support/catch.hpp"

namespace sojourn::test {
namespace {

const std::string mean = "/mean_lifetime";
/// On the path 1 - 2 - 3, the mean is 4 if edges lead both ways, and 2 if not.
const std::string path = "lifetime --edges f --start 1 --exits '{e=[3]}'";
const std::string edges = "lifetime --edges f --start a";
const std::string matrix = "lifetime --matrix f --start a";
const std::string market = "%%MatrixMarket matrix coordinate real ";

void check_all(const std::vector<Reading>& readings) {
  const Folder folder;
  for (const Reading& reading : readings) check_reading(folder, reading);
}

}  // namespace

TEST_CASE("what a file declares is obeyed") {
  check_all({
      {"% sym unweighted\n% 2 3 3\n1 2\n2 3\n", path, mean, 4},
      {"% sym unweighted\n1 2\n2 3\n", path + " --directed true", mean, 2},
      {"% asym posweighted\n1 1 3 1700000000\n1 3 1 1700000050\n", path, mean, 4},
      {"# Undirected graph: g.txt\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n", path, mean, 4},
      {"Source,Target,Type,Id,Weight\n1,2,Undirected,0,1\n2,3,Directed,1,1\n", path, mean, 4},
      {"*Vertices 3\n*Edges\n1 2\n2 3\n", path, mean, 4},
      {"*Vertices 2\n1 \"a\"\n2 \"b c\"\n*Arcs\n1 1 4\n1 2 1\n", edges, mean, 5},
      {"\"from\" \"to\"\n\"1\" 1 2\n\"2\" 2 3\n", path, mean, 2},
      {"1 2 {'weight': 1, 'km': 9}\n2 3 {'weight': 3, 'km': 1}\n", path + " --directed false", mean,
       8.0 / 3},
      {"a a {'p': 0.75}\na b {'p': 0.25}\n", edges, mean, 4},
      {"a a {'weight': np.float64(3.0)}\na b {'weight': np.int64(1)}\n", edges, mean, 4},
      {"count,from,to\n9,a,a\n1,a,b\n", edges, mean, 10},
      {market + "symmetric\n2 2 2\n1 1 3\n2 1 1\n",
       "lifetime --edges f --directed false --start 0 --exits '{e=[1]}'", mean, 4},
      {"3 4\n0 1 0.333\n0 2 0.666\n1 1 1\n2 2 1\n", "lifetime --edges f --start uniform",
       "/exits/2", 2.0 / 3},
      {"\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0.5,0.5,0\n\"2\",0,0.75,0.25\n\"3\",0,0,1\n",
       "lifetime --matrix f --start 1", mean, 6},
      {",a,b,All\na,3,1,4\nb,0,2,2\nAll,3,3,6\n", matrix + " --values weights", mean, 4},
      {",,0\na,a,3\na,b,1\n", edges, mean, 4},
      {",source,target,0\n0,a,a,3\n1,a,b,1\n", edges, mean, 4},
      {"year,from_zone,to_zone,count\n2020,1,1,3\n2020,1,3,1\n", path, mean, 4},
      {"end_station,start_station,n\nb,a,1\na,a,3\n", edges, mean, 4},
      {"curr,prev\nb,a\nc,b\n", edges, mean, 2},
      {"previous,current\na,b\nb,c\n", edges, mean, 2},
      {"a a 3 # often\na b 1\n", edges, mean, 4},
      {",a,b,Total\na,3,1,4\nb,0,0,0\n", matrix + " --values weights", mean, 4},
      {"s,1,2,3\n1,0.5,0.5,0\n2,0,0,1\nAll,0.2,0.2,0.6\n", "lifetime --matrix f --start 1", mean,
       3},
      {",start,end\nstart,0.5,0.5\nend,0,1\n", "lifetime --matrix f --start start", mean, 2},
      {",source,target\nsource,0.5,0.5\ntarget,0,1\n", "lifetime --matrix f --start source", mean,
       2},
      {",b,end\na,1,0\nb,0.5,0.5\n", matrix, mean, 3},
      {",a,b\na,0.5,0.499\nb,0,1\n", matrix + " --remainder rounding", mean, 2},
      {"from,to\na,\xC9t\xE9\n\xC9t\xE9,fin\n", edges, mean, 2},
      {"", "lifetime --edges '[[1,2],[2,1],[2,3]]' --start 1 --exits '{A=[1],B=[3]}'", "/exits/B",
       0.5},
      {"",
       "lifetime --edges '[[1,2],[2,1],[2,3]]' --start 1 --exits '{A=[1],B=[3]}' --first-return "
       "false",
       "/exits/A", 1},
      {"",
       "exact --edges '[[1,2],[2,1],[2,3]]' --start 1 --exits '{A=[1]}' --first-return false "
       "--steps 1",
       "/survival", 0},
  });
}

TEST_CASE("what numbers mean is asked, and the answer is followed") {
  const std::string leak = ",a,b\na,0.9,0.05\nb,0,1\n";
  check_all({
      {",a,b\na,0.5,0\nb,0.25,0.5\n", matrix + " --remainder death", mean, 3,
       "from = ", "--from columns"},
      {",a,b\na,0.75,0\nb,0.25,1\n", matrix, mean, 4, "from = \"columns\"", "--from columns"},
      {leak, matrix, mean, 10, "`remainder`", "--remainder lost"},
      {leak, matrix, mean, 20, "diagonal = \"rest\"", "--diagonal rest"},
      {leak, matrix, mean, 19, "values = \"weights\"", "--values weights"},
      {",a\na,0.9999995\n", matrix, mean, 2e6, "`remainder`", "--remainder leak"},
      {",a,b\na,80,20\nb,0,100\n", matrix, mean, 5, "values = \"percent\"", "--values percent"},
      {",a,b\na,30,2\nb,0,7\n", matrix, mean, 16, "values = \"weights\"", "--values weights"},
      {"from,to,probability\na,b,0.125\n", edges, mean, 8, "diagonal = \"rest\"",
       "--diagonal rest"},
      {"from,to,rate\na,b,0.125\n", edges, mean, 1, "values = \"weights\"", "--values weights"},
      {"from,to,rate\na,a,0.75\na,b,0.25\n", edges, mean, 4, "values = \"chances\"",
       "--values chances"},
      {"a,b,0.25\n", edges + " --values weights --diagonal rest", "", 0, "values = \"chances\""},
      {"a,b,0.25\n", edges + " --values chances --diagonal rest", mean, 4},
      {"from,to,km,trips\na,a,1,7\na,b,1,1\n", edges, mean, 8, "weight_column",
       "--weight-column trips"},
      {"1 1 1700000000\n1 3 1100000000\n", path, mean, 2, "weight_column", "--weight-column none"},
      {"a a {'km': 5}\na b {'km': 1}\n", edges, mean, 6, "weight_column", "--weight-column km"},
      {"1;1;1,000\n1;3;1\n", path, mean, 1001, "decimal = ", "--decimal ."},
      {"from,to,type\n1,2,undirected\n2,3,road\n", path, mean, 4,
       "directed = ", "--directed false"},
  });
}

TEST_CASE("which the states are is asked, and the answer is followed") {
  const std::string from_one = market + "general\n3 3 3\n1 2 1\n2 3 1\n3 3 1\n";
  const std::string labels = "3 4\n0 1 0.25\n0 2 0.75\n1 1 1\n2 2 1\n";
  const Folder folder;
  folder.write("l", "0=\"init\" 1=\"done\" 2=\"error\"\n0: 0\n1: 1 2\n2: 1\n");
  folder.write("two", "0=\"init\"\n0: 0\n1: 0\n");
  const std::string labelled = "exact --matrix f --labels l --exit error --exits ";
  for (const Reading& reading : std::vector<Reading>{
           {from_one, "lifetime --matrix f --start 1", mean, 2, "count_from = 1", "--count-from 1"},
           {from_one, "lifetime --matrix f --start 1", mean, 1, "count_from = 0", "--count-from 0"},
           {"0.5,0.5\n0,1\n", "lifetime --matrix f --start 1 --exits '{e=[2]}'", mean, 2,
            "count_from = 1", "--count-from 1"},
           {"0,1,2\n0,0,3\n0,1,1\n", "lifetime --edges f --start 0", mean, 4,
            "header = ", "--header"},
           {"0,1,2\n0,0,3\n0,1,1\n", "lifetime --edges f --start 0", mean, 2,
            "header = ", "--header false"},
           {"a,well\nwell,Well\n", edges + " --header false", mean, 2, "distinct_names",
            "--distinct-names"},
           {",a,Hosp\na,0.5,0.5\nHospital,1,0\n", matrix, mean, 2, "distinct_names",
            "--distinct-names"},
           {"start,end\nstart,start\n", "lifetime --edges f --start start", mean, 2,
            "header = ", "--header false"},
           {"user,page,link,count\n7,a,b,3\n", edges, "", 0, "the headings from and to"},
           {"a -> b\nb -> c\n", edges, "", 0, "remove the arrows"},
           {"New York a {}\na New York {}\n", edges, "", 0, "a delimiter other than a blank"},
           {",index,0,1\n0,0,1,2\n1,1,0,1\n", matrix + " --values weights", "", 0, "is no state"},
           {"source,target,target\na,a,3\na,b,1\n", edges, mean, 4, "weight_column = 3",
            "--weight-column 3"},
           {"a,NA\n", edges, mean, 1, "distinct_names", "--distinct-names"},
           {"from,to,w\na,a,1\na,b,\n", edges, "", 0, "f:3: this edge has no weight"},
           {"% bip unweighted\n1 1\n1 2\n", path, "", 0, "bipartite"},
           {"@type: DTMC\n@nr_states\n1\n", matrix, "", 0, "DRN"},
           {"from,to\na,\xC3\xA9t\xC3\xA9\n\xE9t\xE9,b\n", edges, "", 0, "two encodings"},
           {"from,to,weight\na,b,1\n", matrix, "", 0, "give it as `edges`"},
           {",a,b\na,0.5,0.5\nb,0,1\n", edges, "", 0, "`matrix`"},
           {",a,b\na,0.5,0.5\nb,0,1\n", matrix, mean, 2},
           {labels, labelled + "'{done=\"done\",error=\"error\"}'", "", 0,
            "\"done and not error\""},
           {labels, labelled + "'{done=\"done and not error\",error=\"error\"}'", "/probability",
            0.25},
           {labels, "exact --matrix f --labels two --steps 0", "/survival", 1, "start = \"init\"",
            "--start init"},
           {labels, "lifetime --matrix f --start 0 --exits '{e=[0,0,1]}'", "", 0,
            "a mark for each state"},
           {"0.5,0.5\n0,1\n", "lifetime --matrix f --start 0 --exits '{e=[\"0\",\"1\"]}'", mean, 1},
       })
    check_reading(folder, reading);
}

TEST_CASE("what the cells of a map are is asked, and the answer is followed") {
  const std::string step = "exact --map f --moves 0,1 --start 0,0 --steps 2 --kill 0.5";
  check_all({
      {",,,\n,1,1,\n,,,\n", "exact --map f --moves nearest --start 1,1 --steps 9", "/survival", 1},
      {"1,1,\n1,1,\n", step, "", 0, "fill it with NA"},
      {"1,1,NA\n1,1,NA\n", step, "/survival", 0.25},
      {"5,6,7\n1,1,1\n", step, "/survival", 0.25, "header = ", "--header"},
      {"500,530,560,590\n1,7,2,1\n",
       "exact --resistance f --start 0,0 --targets '{t=[[0,1]]}' --steps 1", "/survival", 0,
       "header = ", "--header"},
      {"110\n", step, "/survival", 0.25, "legend = ", "--legend '{0=\"wall\",1=\"free\"}'"},
      {"P2 2 1 9 9 5\n", step, "/survival", 0.25, "threshold", "--threshold 0.9"},
      {"1,-1\n", step, "", 0, "may mean no data"},
      {"1,-9999\n", step, "/survival", 0.25},
  });
}

}  // namespace sojourn::test
