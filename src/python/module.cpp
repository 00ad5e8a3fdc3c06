// sojourn._core: the public C++ API for python/sojourn, where _core.pyi describes it. Arrays cross
// as buffers, so the module is tied to no version of NumPy.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <cmath>

#include "job.hpp"
#include "sojourn/core/error.hpp"
#include "sojourn/core/version.hpp"
#include "sojourn/io/read.hpp"
#include "values.hpp"

namespace sojourn::python {
namespace {

namespace py = pybind11;
using command::Output;
using Path = std::filesystem::path;
using Text = std::optional<std::string>;

struct RasterHandle {
  Raster raster;
};

/// A config with the keywords of one call.
struct Request {
  Config config;
  std::vector<KeyOverride> overrides;
  StandIns stand_ins;

  [[nodiscard]] Config resolve(const Output& output) const {
    return overrides.empty() ? config : config.with(overrides, stand_ins, output.notify);
  }
};

template <typename Number>
std::vector<Number> copy_of(const py::buffer& buffer) {
  const py::buffer_info info = buffer.request();
  if (info.ndim != 1 || info.itemsize != sizeof(Number) ||
      (info.size > 1 && info.strides[0] != sizeof(Number)))
    throw py::type_error("expected a flat, contiguous array of the stated type");
  const auto* first = static_cast<const Number*>(info.ptr);
  return {first, first + info.size};
}

/// A bytearray, which NumPy takes without another copy.
template <typename Number>
py::bytearray bytes_of(const std::vector<Number>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

StandIns read_stand_ins(const py::dict& given) {
  StandIns stand_ins;
  for (const auto& [name, value] : given) {
    stand_ins[name.cast<std::string>()] =
        py::isinstance<RasterHandle>(value) ? StandIn(value.cast<RasterHandle>().raster)
        : py::isinstance<EdgeArrays>(value) ? StandIn(value.cast<std::shared_ptr<EdgeArrays>>())
                                            : StandIn(value.cast<Path>());
  }
  return stand_ins;
}

void raise_in_python(std::exception_ptr thrown) {
  const auto raise = [](const char* name, const Error& error) {
    PyErr_SetString(py::module_::import("sojourn._errors").attr(name).ptr(), error.what());
  };
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const LimitError& error) {
    raise("LimitError", error);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const Error& error) {
    raise("Error", error);
  }
}

void bind_inputs(py::module_& module) {
  py::class_<RasterHandle>(module, "Raster")
      .def(py::init([](std::int64_t rows, std::int64_t columns, const py::buffer& values) {
        return RasterHandle{make_raster(rows, columns, copy_of<double>(values))};
      }))
      .def("values", [](const RasterHandle& self) { return bytes_of(values_of(self.raster)); });
  py::class_<EdgeArrays, std::shared_ptr<EdgeArrays>>(module, "Edges")
      .def(py::init([](std::uint64_t states, std::vector<std::string> names, const py::buffer& from,
                       const py::buffer& to, const py::buffer& weights, int values) {
        return EdgeArrays{states,
                          std::move(names),
                          copy_of<std::uint32_t>(from),
                          copy_of<std::uint32_t>(to),
                          copy_of<double>(weights),
                          static_cast<EdgeValues>(values)};
      }))
      .def("parts", [](const EdgeArrays& self) {
        return py::make_tuple(self.states, self.names, bytes_of(self.from), bytes_of(self.to),
                              bytes_of(self.weights), static_cast<int>(self.values));
      });
  module.def("edge_columns", [](const std::string& csv, Text weight_column, bool has_values) {
    const EdgeColumns found = find_edge_columns(
        csv, {.values = has_values ? std::optional(EdgeValues::weights) : std::nullopt,
              .weight_column = std::move(weight_column)});
    return std::tuple(found.from, found.to, found.weight, found.direction,
                      static_cast<int>(found.values));
  });
  py::class_<Config>(module, "Config")
      .def("kind", &Config::kind)
      .def("files", &Config::files)
      .def("state_names", [](const Config& self, std::int64_t count) {
        const Walk walk = self.walk();
        std::vector<std::string> names;
        names.reserve(static_cast<std::size_t>(count));
        for (std::int64_t state = 0; state < count; ++state) names.push_back(walk.name_of({state}));
        return names;
      });
  py::class_<Request>(module, "Request")
      .def(py::init([](const Config& config,
                       const std::vector<std::pair<std::string, std::string>>& keys,
                       const py::dict& stand_ins) {
        Request request{config, {}, read_stand_ins(stand_ins)};
        for (const auto& [key, value] : keys) request.overrides.push_back({key, value});
        return request;
      }));
  module.def("read_source", [](const Path& file) {
    const ConfigSource source = read_config_source(file);
    return py::make_tuple(source.text, source.folder);
  });
  module.def("build", [](std::string text, std::string name, bool numbered, Path folder,
                         const py::dict& stand_ins) {
    const ConfigSource source{std::move(text), std::move(name), numbered, std::move(folder),
                              read_stand_ins(stand_ins)};
    return Work{
        [source](const Output& output, const Execution&) { return Config(source, output.notify); }};
  });
}

void bind_outcomes(py::module_& module) {
  py::class_<Result::Figure>(module, "Figure")
      .def_readonly("file_name", &Result::Figure::file_name)
      .def_readonly("caption", &Result::Figure::caption)
      .def_readonly("svg", &Result::Figure::svg);
  py::class_<Answer>(module, "Answer")
      .def_readonly("json", &Answer::json)
      .def("warnings", [](const Answer& self) { return self.result.warnings(); })
      .def("text",
           [](const Answer& self) {
             std::ostringstream out;
             self.result.write_text(out);
             return std::move(out).str();
           })
      .def("html",
           [](const Answer& self) {
             return Work{
                 [result = self.result](const Output&, const Execution&) { return result.html(); }};
           })
      .def("figures", [](const Answer& self) {
        return Work{
            [result = self.result](const Output&, const Execution&) { return result.figures(); }};
      });
  py::class_<BoardArray>(module, "BoardArray", py::buffer_protocol())
      .def_readonly("origin", &BoardArray::origin)
      .def_readonly("shape", &BoardArray::shape)
      .def_buffer([](BoardArray& self) {
        return py::buffer_info(self.values.data(), std::ssize(self.values));
      });
  py::class_<WalkerSample>(module, "Sample")
      .def_readonly("exit_names", &WalkerSample::exit_names)
      .def_readonly("axes", &WalkerSample::axes)
      .def("lifetimes", [](const WalkerSample& self) { return bytes_of(self.lifetimes); })
      .def("times", [](const WalkerSample& self) { return bytes_of(self.times); })
      .def("exits", [](const WalkerSample& self) { return bytes_of(self.exits); })
      .def("paths", [](const WalkerSample& self) {
        py::list paths;
        for (const auto& path : self.paths) paths.append(bytes_of(path));
        return paths;
      });
}

std::shared_ptr<CellTable> table_of(CellValues cells, std::string column) {
  CellTable table{cells.axes, std::move(cells.coordinates), std::move(cells.names)};
  table.columns.push_back({std::move(column), std::move(cells.values)});
  return std::make_shared<CellTable>(std::move(table));
}

/// NaN stands for a value beyond a double's range, as null does in JSON.
py::bytearray column_of(const CellTable& table, std::size_t index, bool log10) {
  const CellTable::Column& column = table.columns.at(index);
  std::vector<double> values(column.values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Probability value = column.values[i];
    values[i] = column.is_infinite(i)                    ? HUGE_VAL
                : log10                                  ? value.log10()
                : value.is_zero() || value.fits_double() ? value.to_double()
                                                         : std::nan("");
  }
  return bytes_of(values);
}

void bind_tables(py::module_& module) {
  py::class_<CellTable, std::shared_ptr<CellTable>>(module, "Table")
      .def_readonly("axes", &CellTable::axes)
      .def_readonly("names", &CellTable::names)
      .def_property_readonly("size", &CellTable::size)
      .def("coordinates", [](const CellTable& self) { return bytes_of(self.coordinates); })
      .def("columns",
           [](const CellTable& self) {
             std::vector<std::string> names;
             names.reserve(self.columns.size());
             for (const CellTable::Column& column : self.columns) names.push_back(column.name);
             return names;
           })
      .def("column", column_of)
      .def("array", [](const std::shared_ptr<CellTable>& self, const Config& config,
                       std::size_t column, bool log10) {
        return Work{[=](const Output& output, const Execution&) {
          return to_array(config.walk(), *self, column,
                          log10 ? ValueScale::log10 : ValueScale::linear, output.notify);
        }};
      });
  module.def("lifetime_table", [](const Answer& answer, const std::string& name) {
    const Lifetime* lifetime = answer.result.lifetime();
    if (lifetime == nullptr) throw py::type_error("expected a result of lifetime");
    if (name == "quasi_stationary") return table_of(lifetime->quasi_stationary, "chance");
    // It shares the result's memory, and nothing here changes a table.
    return std::shared_ptr<CellTable>(
        std::make_shared<Result>(answer.result),
        const_cast<CellTable*>(name == "visits" ? &lifetime->visits : &lifetime->by_start));
  });
  module.def("exact_table", [](const Config& config, const std::string& name) {
    return Work{[=](const Output&, const Execution& execution) {
      const Walk walk = config.walk();
      return name == "position"   ? table_of(exact_position(walk, execution), "chance")
             : name == "by_start" ? table_of(exact_survival_by_start(walk, execution), "survival")
                                  : std::make_shared<CellTable>(exact_visits(walk, execution));
    }};
  });
}

/// Binds a command that takes a config and flags, which Python gives as these arguments.
template <typename Flags, typename... Arguments>
void bind_command(py::module_& module, const char* name,
                  Result (*command)(const Config&, const Flags&, const Output&, const Execution&)) {
  module.def(name, [command](const Request& request, Arguments... arguments) {
    return Work{[=, flags = Flags{std::move(arguments)...}](const Output& output,
                                                            const Execution& execution) {
      return Answer(command(request.resolve(output), flags, output, execution));
    }};
  });
}

void bind_commands(py::module_& module) {
  using namespace command;
  bind_command<ExactFlags, bool, bool, bool>(module, "exact", command::exact);
  bind_command<SimulateFlags, bool, bool>(module, "simulate", command::simulate);
  bind_command<LifetimeFlags, bool, Text, bool>(module, "lifetime", lifetime);
  bind_command<RunFlags, Text, bool, std::optional<Path>>(module, "run", run);
  bind_command<RunFlags, Text, bool>(module, "validate", validate);
  module.def("resolve", [](const Request& request) {
    return Work{[=](const Output& output, const Execution&) { return request.resolve(output); }};
  });
  module.def("show", [](const Request& request) {
    return Work{[=](const Output& output, const Execution& execution) {
      return Answer(show(request.resolve(output), output, execution));
    }};
  });
  module.def("sample", [](const Request& request, std::uint64_t paths) {
    return Work{[=](const Output& output, const Execution& execution) {
      return sample(request.resolve(output), paths, output, execution);
    }};
  });
  module.def("audit_file", [](const Request& request, const std::string& kind, const Path& path,
                              const Text& column, const Text& counts, const Text& status) {
    return Work{[=](const Output& output, const Execution& execution) {
      const auto of = [&](const auto& file) {
        return Answer(audit(request.resolve(output), file, output, execution));
      };
      return kind == "survivors"   ? of(SurvivorsInFile{path, column, counts})
             : kind == "estimates" ? of(EstimatesInFile{path, column})
                                   : of(LifetimesInFile{path, column, counts, status});
    }};
  });
  module.def("audit", [](const Request& request, const py::buffer& lifetimes,
                         const py::buffer& counts) {
    const auto data = std::make_shared<const std::pair<std::vector<double>, std::vector<double>>>(
        copy_of<double>(lifetimes), copy_of<double>(counts));
    return Work{[=](const Output& output, const Execution& execution) {
      return Answer(audit(request.resolve(output), LifetimesInMemory{data->first, data->second},
                          output, execution));
    }};
  });
  module.def("merge", [](const std::vector<Path>& shards, bool fresh) {
    return Work{[=](const Output& output, const Execution& execution) {
      return Answer(merge(shards, {.fresh = fresh}, output, execution));
    }};
  });
  module.def("report", [] {
    return Work{[](const Output& output, const Execution& execution) {
      return Answer(report(output, execution).front());
    }};
  });
}

void bind_jobs(py::module_& module) {
  const py::class_<Work> work_type(module, "Work");
  py::class_<Job>(module, "Job")
      .def(py::init([](const Work& work, std::optional<Path> folder, bool rasters, unsigned threads,
                       const Text& kernel, const Text& memory_limit) {
        return std::make_unique<Job>(
            work, Output{std::move(folder), rasters},
            Execution{threads, kernel ? Kernel(*kernel) : Kernel(),
                      memory_limit ? command::parse_bytes(*memory_limit) : 0});
      }))
      .def("wait",
           [](const Job& self, double seconds) {
             // Taking the GIL back ends a daemon thread once Python is exiting, which would abort
             // the process if it happened in a destructor.
             PyThreadState* const state = PyEval_SaveThread();
             const bool has_ended = self.wait(seconds);
             PyEval_RestoreThread(state);
             return has_ended;
           })
      .def("stop", &Job::stop)
      .def("share_done", &Job::share_done)
      .def("take_notes", &Job::take_notes)
      .def("take_outcome", &Job::take_outcome)
      .def("rescued", [](const Job& self) {
        return self.rescued() ? std::optional(Answer(*self.rescued())) : std::nullopt;
      });
}

}  // namespace
}  // namespace sojourn::python

PYBIND11_MODULE(_core, module) {
  using namespace sojourn::python;
  pybind11::register_local_exception_translator(raise_in_python);
  module.attr("version") = sojourn::version();
  bind_values(module);
  bind_inputs(module);
  bind_outcomes(module);
  bind_tables(module);
  bind_jobs(module);
  bind_commands(module);
}
