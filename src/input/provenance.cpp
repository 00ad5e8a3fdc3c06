// A config as results record it, and as the store gives it back.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "core/text.hpp"
#include "input/config.hpp"

namespace sojourn::input {
namespace {

std::vector<Override> flags_of(const Provenance& from) {
  std::vector<Override> flags;
  for (const std::string& flag : from.flags) {
    const std::size_t end = flag.find('=');
    const auto key = std::ranges::find(keys(), flag.substr(0, end), &KeyInfo::flag);
    if (key == keys().end() && flag.substr(0, end) != set_flag.flag())
      throw InputError("unknown flag " + quote(flag));
    flags.push_back({key == keys().end() ? &set_flag : &*key, flag.substr(end + 1)});
  }
  return flags;
}

/// In TOML, in JSON, or after a flag's =.
void rename(std::string& text, const std::string& typed, const std::string& name) {
  const auto quoted = [](const std::string& bare) {
    return Value{.kind = Value::Kind::text, .text = bare}.to_toml();
  };
  const std::size_t value = text.starts_with("--") ? text.find('=') + 1 : 0;
  if (std::string_view(text).substr(value) == typed) {
    text.replace(value, typed.size(), name);
    return;
  }
  for (const std::string& spelling : {quoted(typed), "'" + typed + "'"})
    boost::replace_all(text, spelling, quoted(name));
}

}  // namespace

Provenance Provenance::without_folders() const {
  Provenance shown = *this;
  for (std::string& flag : shown.flags) {
    const std::size_t value = flag.find('=') + 1;
    if (flag[value] == '/') flag.erase(value, flag.rfind('/') + 1 - value);
  }
  return shown;
}

Config::Config(const Provenance& from, FileContext context)
    : Config(ConfigText{from.config_name, from.config_text}, flags_of(from), std::move(context)) {
  // It was accepted once, so it has no doubts. The store keeps arrays in forms that might raise
  // some.
  stored_ = {{"edges", "count_from", "0"},
             {"matrix", "count_from", "0"},
             {"edges", "distinct_names", "true"},
             {"matrix", "distinct_names", "true"},
             {"matrix", "from", "rows"}};
  if (!from.version.starts_with("0.1.") && !from.version.starts_with("0.2.")) return;
  stored_.insert(stored_.end(), {{"edges", "directed", "true"},
                                 {"edges", "values", "weights"},
                                 {"remainder", "values", "chances"},
                                 {"matrix", "values", "weights"},
                                 {"remainder", "exits", "{}"},
                                 {"landscape", "distances", "cells"}});
}

Config::StoredDefault::StoredDefault(std::string_view where, std::string_view key,
                                     std::string_view text)
    : condition(where), value(parse_flag(std::string(key), text)) {
  value.key = key;
}

Config::Record Config::record(Sweep sweep) const {
  Record record{provenance_, std::move(sweep)};
  std::map<std::string, std::string> renamed;
  for (const auto& [typed, name] : files_.public_names()) {
    const Provenance before = record.provenance;
    rename(record.provenance.config_text, typed, name);
    for (std::string& flag : record.provenance.flags) rename(flag, typed, name);
    if (before.flags == record.provenance.flags &&
        before.config_text == record.provenance.config_text)
      continue;
    renamed[typed] = name;
    for (SweepAxis& axis : record.sweep.axes) {
      for (SweepValue& value : axis.values) {
        rename(value.text, typed, name);
        rename(value.json, typed, name);
      }
    }
  }
  record.files = files_.named_as(renamed);
  return record;
}

}  // namespace sojourn::input
