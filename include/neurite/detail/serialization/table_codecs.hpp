// Codecs of averages and table models. The keys and enumerator names are part of the file format.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "neurite/core/types.hpp"
#include "neurite/detail/serialization/common_codecs.hpp"
#include "neurite/detail/serialization/distance_model_codecs.hpp"
#include "neurite/detail/serialization/model_archive.hpp"
#include "neurite/detail/serialization/network_codecs.hpp"
#include "neurite/models/average.hpp"
#include "neurite/tabular/categories.hpp"
#include "neurite/tabular/cell_format.hpp"
#include "neurite/tabular/input_column.hpp"
#include "neurite/tabular/schema.hpp"
#include "neurite/tabular/table_model.hpp"

namespace neurite::inline NEURITE_ABI::detail {

/// The codec of both average models. `Member` is the variant of the member types.
template <class Model, class Member>
struct AverageCodec {
  static void write(const OutputArchive& archive, const Model& model) {
    archive.write_vector("member_weights", model.weights());
    for (Index rank = 0; rank < std::ssize(model.ranking()); ++rank) {
      const RankedLearner& learner = model.ranking()[rank];
      const OutputArchive entry = archive.with_prefix("ranking", rank);
      entry.write_string("name", learner.name);
      entry.write_number("loss", learner.loss);
      entry.write_number("error", learner.error);
      entry.write_number("weight", learner.weight);
    }
    for (Index i = 0; i < std::ssize(model.members()); ++i) {
      std::visit([&](const auto& member) { write_model(archive.with_prefix("members", i), member); },
                 model.members()[i]);
    }
  }

  static Model read(const InputArchive& archive) {
    const std::vector<double> weights = archive.read_vector<double>("member_weights");
    std::vector<Member> members;
    while (members.size() < weights.size())
      members.push_back(read_model_variant<Member>(archive.with_prefix("members", std::ssize(members))));
    std::vector<RankedLearner> ranking;
    for (InputArchive entry = archive.with_prefix("ranking", 0); entry.contains("name");
         entry = archive.with_prefix("ranking", std::ssize(ranking))) {
      ranking.push_back({entry.read_string("name"), entry.read_number<double>("loss"),
                         entry.read_number<double>("error"), entry.read_number<double>("weight")});
    }
    return Model(members, weights, ranking);
  }
};

template <Real T>
struct Codec<AverageClassifierModel<T>> : AverageCodec<AverageClassifierModel<T>, AnyClassifier<T>> {
  static constexpr const char* kind = "average_classifier";
};

template <Real T>
struct Codec<AverageRegressorModel<T>> : AverageCodec<AverageRegressorModel<T>, AnyRegressor<T>> {
  static constexpr const char* kind = "average_regressor";
};

inline constexpr std::array boolean_names{"no", "yes"};

template <>
struct Codec<Categories> {
  static void write(const OutputArchive& archive, const Categories& categories) {
    if (categories.size() == 0) return;
    archive.write_strings("names", categories.names());
    archive.write_vector("numbers", categories.numbers());
    archive.write_enum("keep_case", categories.is_case_sensitive(), boolean_names);
  }

  static Categories read(const InputArchive& archive) {
    if (!archive.contains("names")) return {};
    return {archive.read_strings("names"), archive.read_vector<double>("numbers"),
            archive.read_enum<bool>("keep_case", boolean_names)};
  }
};

template <>
struct Codec<CellFormat> {
  static constexpr std::array type_names{"number", "date", "duration", "text"};
  static constexpr std::array decimal_separators{"", ".", ","};
  static constexpr std::array date_format_names{"automatic",       "day_first",     "month_first",
                                                "yyyymmdd",        "epoch_seconds", "epoch_milliseconds",
                                                "spreadsheet_days"};

  static void write(const OutputArchive& archive, const CellFormat& format) {
    archive.write_enum("type", format.type, type_names);
    archive.write_string("decimal", format.decimal == 0 ? "" : std::string(1, format.decimal));
    archive.write_flag("has_grouping", format.has_grouping);
    if (format.unit) archive.write_string("unit", *format.unit);
    archive.write_flag("has_magnitudes", format.has_magnitudes);
    if (format.type == ValueType::date) archive.write_enum("date_format", format.date_format, date_format_names);
    archive.write_flag("has_minutes_first", format.has_minutes_first);
  }

  static CellFormat read(const InputArchive& archive) {
    return {archive.read_enum<ValueType>("type", type_names),
            decimal_separators[archive.read_enum<std::size_t>("decimal", decimal_separators)][0],
            archive.read_flag("has_grouping"),
            archive.contains("unit") ? std::optional(archive.read_string("unit")) : std::nullopt,
            archive.read_flag("has_magnitudes"),
            archive.contains("date_format") ? archive.read_enum<DateFormat>("date_format", date_format_names)
                                            : DateFormat::automatic,
            archive.read_flag("has_minutes_first")};
  }
};

template <>
struct Codec<InputColumn> {
  static void write(const OutputArchive& archive, const InputColumn& input) {
    archive.write_string("name", input.name);
    write_component(archive, "categories", input.categories);
    archive.write_vector("shares", input.frequencies);
    archive.write_number("center", input.center);
    archive.write_number("factor", input.factor);
    archive.write_vector("missing_codes", input.missing_codes);
    archive.write_enum("flags_missing", input.flags_missing, boolean_names);
    archive.write_number("clip_threshold", input.clip_threshold);
    write_component(archive, "format", input.format);
    archive.write_number("min_value", input.min_value);
    archive.write_number("max_value", input.max_value);
    archive.write_flag("omits_magnitude", !input.has_magnitude_feature);
    archive.write_flag("is_time_trend", input.is_time_trend);
    archive.write_vector("periods", input.periods);
    archive.write_flag("has_weekday_features", input.has_weekday_features);
    archive.write_vector("target_encodings", input.target_encodings);
    archive.write_vector("indicator_categories", input.indicator_categories);
  }

  static InputColumn read(const InputArchive& archive) {
    return {archive.read_string("name"),
            read_component<Categories>(archive, "categories"),
            archive.read_vector<double>("shares"),
            archive.read_number<double>("center"),
            archive.read_number<double>("factor"),
            archive.read_vector<double>("missing_codes"),
            archive.read_enum<bool>("flags_missing", boolean_names),
            archive.read_number<double>("clip_threshold"),
            read_component<CellFormat>(archive, "format"),
            archive.read_number<double>("min_value"),
            archive.read_number<double>("max_value"),
            !archive.read_flag("omits_magnitude"),
            archive.read_flag("is_time_trend"),
            archive.read_vector<double>("periods"),
            archive.read_flag("has_weekday_features"),
            archive.read_vector<double>("target_encodings"),
            archive.read_vector<int>("indicator_categories")};
  }
};

inline void write_input_columns(const OutputArchive& archive, const char* name,
                                const std::vector<InputColumn>& columns) {
  for (Index i = 0; i < std::ssize(columns); ++i)
    Codec<InputColumn>::write(archive.with_prefix(name, i), columns[i]);
}

inline std::vector<InputColumn> read_input_columns(const InputArchive& archive, const char* name) {
  std::vector<InputColumn> columns;
  while (archive.with_prefix(name, std::ssize(columns)).contains("name"))
    columns.push_back(Codec<InputColumn>::read(archive.with_prefix(name, std::ssize(columns))));
  return columns;
}

template <Real T>
struct Codec<TableModel<T>> {
  static constexpr const char* kind = "table";

  static void write(const OutputArchive& archive, const TableModel<T>& model) {
    const Schema& schema = model.schema();
    archive.write_strings("columns", schema.columns);
    archive.write_enum("named", schema.has_header, boolean_names);
    archive.write_strings("missing_cells", schema.missing_cells);
    write_input_columns(archive, "inputs", schema.inputs);
    write_input_columns(archive, "target_columns", schema.target_columns);
    archive.write_strings("targets", schema.targets);
    archive.write_string("weight_column", schema.weight);
    write_component(archive, "classes", schema.classes);
    archive.write_number("positive", schema.positive);
    archive.write_vector("costs", schema.costs);
    archive.write_vector("baseline", schema.baseline);
    archive.write_vector("target_spreads", schema.target_spreads);
    std::visit([&](const auto& average) { write_model(archive.with_prefix("model"), average); }, model.inner());
  }

  static TableModel<T> read(const InputArchive& archive) {
    Schema schema{archive.read_strings("columns"),
                  archive.read_enum<bool>("named", boolean_names),
                  archive.read_strings("missing_cells"),
                  read_input_columns(archive, "inputs"),
                  archive.read_strings("targets"),
                  archive.read_string("weight_column"),
                  read_component<Categories>(archive, "classes"),
                  archive.read_number<Index>("positive"),
                  archive.read_vector<double>("costs"),
                  archive.read_vector<double>("baseline"),
                  archive.read_vector<double>("target_spreads"),
                  read_input_columns(archive, "target_columns")};
    return {std::move(schema), read_model_variant<typename TableModel<T>::Inner>(archive.with_prefix("model"))};
  }
};

}  // namespace neurite::inline NEURITE_ABI::detail
