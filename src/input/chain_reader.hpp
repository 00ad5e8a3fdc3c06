#pragma once

#include "input/chains/formats.hpp"
#include "input/settings.hpp"
#include "input/source_files.hpp"

namespace sojourn::input {

/// Reads the keys of [chain]. It keeps the files that it has read for the next point of a sweep.
class ChainReader {
 public:
  explicit ChainReader(SourceFiles& files) : files_(files) {}

  /// One that starts with what another has read.
  ChainReader(SourceFiles& files, const ChainReader& base)
      : files_(files),
        known_edges_(base.known_edges_),
        known_labels_(base.known_labels_),
        known_bytes_(base.known_bytes_) {}

  Walk read(const Settings& settings, Horizon horizon);

  void forget() { known_edges_.clear(); }

 private:
  Edges edges(const Settings& settings);
  Edges read_edges(const Settings& settings);
  const Labels& labels(const Settings& settings, const Edges& edges);

  SourceFiles& files_;
  std::map<std::vector<const Value*>, Edges> known_edges_;
  std::map<std::pair<const Value*, Edges>, Labels> known_labels_;
  double known_bytes_ = 0;
};

}  // namespace sojourn::input
