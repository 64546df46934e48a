// The cell parser, through read_csv, Table and Record.
#include <neurite/neurite.hpp>

#include "support/tables.hpp"

namespace {

/// Returns the raw values that a model would get for these cells.
std::vector<double> parse_cells(const std::vector<std::string>& cells, nr::DateFormat date_format = {}) {
  std::vector<double> targets(cells.size());
  for (std::size_t row = 0; row < cells.size(); ++row) targets[row] = 0.5 + static_cast<double>(row * row % 7);
  const nr::Table table({nr::Column::of_text("x", cells), {"y", targets}});
  const nr::TablePlan plan(table, {.targets = {"y"}, .task = nr::TableTask::regress, .date_format = date_format});
  const nr::Schema schema = plan.schema(plan.rows());
  REQUIRE_FALSE(schema.inputs[0].is_categorical());
  const Matrix<double> raw =
      nr::Schema::read_raw_values(schema.make_readers(table), nr::detail::make_index_range(table.rows()));
  return {raw.data(), raw.data() + raw.size()};
}

/// Returns the digits with `separator` between groups of three, or in India's groups of two before the last.
std::string group_digits(Index value, const std::string& separator, bool is_indian = false) {
  std::string digits = std::to_string(value);
  for (Index position = std::ssize(digits) - 3; position > 0; position -= is_indian ? 2 : 3)
    digits.insert(position, separator);
  return digits;
}

struct Spelling {
  const char* name;
  char separator;
  std::function<std::string(Index cents)> write_amount;
  std::function<std::string(int day_offset)> write_date = test::format_iso_date;
  std::function<std::string(Index seconds)> write_duration = [](Index seconds) { return std::to_string(seconds); };
  std::array<const char*, 2> booleans = {"false", "true"};
  const char* missing = "";
};

std::vector<Spelling> list_spellings() {
  const auto write_with = [](const std::string& prefix, const std::string& grouping, char decimal,
                             const std::string& suffix, bool is_indian = false) {
    return [=](Index cents) {
      return std::format("{}{}{}{:02}{}", prefix, group_digits(cents / 100, grouping, is_indian), decimal,
                         cents % 100, suffix);
    };
  };
  const auto write_date_as = [](std::string_view pattern) {
    return [=](int offset) {
      const std::chrono::year_month_day date = test::make_day(offset);
      const int year = int{date.year()};
      const unsigned month = unsigned{date.month()};
      const unsigned day = unsigned{date.day()};
      const std::string_view month_name =
          std::string_view("JanFebMarAprMayJunJulAugSepOctNovDec").substr(3 * (month - 1), 3);
      const int short_year = year % 100;
      return std::vformat(pattern, std::make_format_args(year, month, day, month_name, short_year));
    };
  };
  const auto write_clock = [](Index seconds) {
    return std::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  };
  const auto write_units = [](Index seconds) {
    return std::format("{}h {}m {}s", seconds / 3600, seconds / 60 % 60, seconds % 60);
  };
  const auto write_magnitude = [](Index cents) {
    return cents < 100'000'000 ? std::format("{}.{:05}K", cents / 100'000, cents % 100'000)
                               : std::format("{}.{:08}M", cents / 100'000'000, cents % 100'000'000);
  };
  return {{"clean", ',', write_with("", "", '.', "")},
          {"dollars",
           ',',
           write_with("\"$", ",", '.', "\""),
           write_date_as("{1}/{2}/{0}"),
           write_clock,
           {"FALSE", "TRUE"},
           "#N/A"},
          {"euros",
           ';',
           write_with("", ".", ',', " €"),
           write_date_as("{2:02}.{1:02}.{0}"),
           write_clock,
           {"no", "yes"},
           "NULL"},
          {"roubles",
           ';',
           write_with("", "\u00A0", ',', " ₽"),
           write_date_as("{2}/{1}/{4}"),
           write_units,
           {"No", "YES"},
           "\\N"},
          {"rupees",
           '\t',
           write_with("Rs. ", ",", '.', "", true),
           write_date_as("{2}-{3}-{4}"),
           write_units,
           {"False", "True"},
           "None"},
          {"kilograms",
           '|',
           write_with("", "'", '.', " kg"),
           write_date_as("{3} {2}, {0}"),
           write_clock,
           {"false", "TRUE"},
           "n/a"},
          {"magnitudes",
           ',',
           write_magnitude,
           write_date_as("{0}-{1:02}-{2:02}T00:00:00Z"),
           write_clock,
           {"no", "Yes"},
           "inf"}};
}

nr::Table write_and_read(const Spelling& spelling, std::uint64_t seed) {
  nr::Random random(seed);
  const auto join_fields = [&](const std::vector<std::string>& fields) {
    return fields | std::views::join_with(spelling.separator) | std::ranges::to<std::string>();
  };
  return test::generate_table(join_fields({"amount", "day", "time", "flag", "y"}), 120, [&](int row) {
    const Index cents = 100'000 + random.below(300'000'000);
    const auto day = static_cast<int>(random.below(700));
    const Index seconds = random.below(100'000);
    const Index flag = random.below(2);
    return join_fields({row % 17 == 3 ? spelling.missing : spelling.write_amount(cents), spelling.write_date(day),
                        spelling.write_duration(seconds), spelling.booleans[flag],
                        std::to_string(cents / 1'000'000 + seconds / 1000 + 50 * flag + random.below(20))});
  });
}

nr::TableModel<float> fit_small(const nr::Table& table, const char* target = "y") {
  return nr::fit_table(table, {.targets = {target}}, nr::MlpRegressor{.hidden = {4}}, nr::Adam{.epochs = 5});
}

}  // namespace

TEST_CASE("TableModel gives a table in any supported spelling the predictions of its clean form") {
  const std::uint64_t seed = GENERATE(1, 2, 3);
  const std::vector<Spelling> spellings = list_spellings();
  const nr::Table clean = write_and_read(spellings[0], seed);
  const Matrix<double> expected = fit_small(clean).predict(clean);
  for (const Spelling& spelling : spellings) {
    CAPTURE(seed, spelling.name);
    const nr::Table table = write_and_read(spelling, seed);
    CHECK(test::get_max_difference(fit_small(table).predict(table), expected) == 0);
  }
}

TEST_CASE("read_csv parses signs, accounting formats and percentages") {
  using Values = std::vector<double>;
  CHECK(parse_cells({"$1,200.50", "($30)", " $-   ", "-$5", "$\u22126", "$3,526"}) ==
        Values{1200.5, -30, 0, -5, -6, 3526});
  CHECK(parse_cells({"12.5%", "-7 %", ".1%"}) == Values{0.125, -0.07, 0.001});
  CHECK(parse_cells({"True", "0", "1", "no"}) == Values{1, 0, 1, 0});
  test::check_error(
      [] { parse_cells({"$1.50", "$2.50", "€3.50", "$4", "$5", "$6", "$7", "$8", "$9", "$10", "$11", "$12"}); },
      {"row 3", "unit"});
}

TEST_CASE("TablePlan parses dates and times, unless their order is ambiguous") {
  const double march_first = 1'709'251'200;
  CHECK(parse_cells({"2024-03-01", "1 March 2024 2:05 PM", "2024/3/1 00:00:01.5+02:00", "Mar 2024", "2024-Q2"}) ==
        std::vector{march_first, march_first + 50'700, march_first + 1.5, march_first, march_first + 31 * 86'400});
  CHECK(parse_cells({"1:02:03", "59:30", "1 days 00:00:01"})[0] == 3723);
  CHECK(parse_cells({"1:02:03", "59:30", "58:00"})[1] == 3570);
  const std::vector<std::string> ambiguous{"01/03/2024", "02/03/2024", "05/04/2024"};
  test::check_error([&] { parse_cells(ambiguous); }, {"row 1", "\"x\"", "TableOptions::date_format"});
  CHECK(parse_cells(ambiguous, nr::DateFormat::day_first)[0] == march_first);
  CHECK(parse_cells(ambiguous, nr::DateFormat::month_first)[0] == march_first - 58 * 86'400);
}

TEST_CASE("TablePlan matches class names as text, never as doubles") {
  const auto get_classes = [](const std::vector<std::string>& names) {
    const nr::Table table = test::generate_table(
        "x,y", 60, [&](int row) { return std::format("{}.5,{}", row, names[row % names.size()]); });
    return nr::TablePlan(table, {.targets = {"y"}}).classes();
  };
  for (const std::vector<std::string>& names : {std::vector<std::string>{"1.1", "1.10", "1.2"},
                                                {"109007199254740992", "109007199254740997", "109007199254741002"},
                                                {"007", "7", "8"}}) {
    CHECK(std::ranges::is_permutation(get_classes(names), names));
  }
  CHECK(get_classes({"1", "1.0", "1", "2"}) == std::vector<std::string>{"1", "2"});
  CHECK(get_classes({"да", "ДА", "Нет", "нет", "ΟΔΟΣ", "οδος"}).size() == 3);
  CHECK(get_classes({"0", "1", "NULL"}).size() == 2);
  CHECK(get_classes({"\"NA\"", "EU", "AS"}).size() == 3);
  test::check_error([&] { get_classes({"NA", "EU", "AS"}); },
                    {"line 2", "\"y\"", "ambiguous", "CsvOptions::text_columns"});
  test::check_error([&] { get_classes({"mild", "None", "severe"}); }, {"line 3", "ambiguous"});
  CHECK(test::parse_csv("Ответ,x\nNA,1\nEU,2\n", {.text_columns = {"ответ"}}).columns()[0].categories.size() == 2);
}

TEST_CASE("a Record gives the prediction of the same cells in a CSV file") {
  nr::Random random(1);
  const auto model = fit_small(test::generate_table("member,kids,x,y", 120, [&](int row) {
    return std::format("{},{},{:.2f},{:.2f}", row % 2 == 0 ? "False" : "True",
                       std::array{"0", "1", "2", "3+"}[random.below(4)], random.normal(), random.normal());
  }));
  const auto predict_line = [&](const std::string& line) {
    return model.predict(test::parse_csv("member,kids,x\n" + line + "\n"))(0, 0);
  };
  const double expected = predict_line("True,2,0.5");
  CHECK(predict_line("1,2.0,0.5") == expected);
  CHECK(predict_line("0,2,0.5") != expected);
  CHECK(predict_line("True,1,0.5") != expected);
  CHECK(model.predict(nr::Record{{"member", true}, {"kids", "2.0"}, {"x", "0.5"}})[0] == expected);
  CHECK(model.predict(nr::Record{{"member", "yes"}, {"kids", 2}, {"x", 0.5}})[0] == expected);

  nr::InputCounts counts;
  CHECK(model.predict(nr::Record{{"member", "NA"}, {"kids", 2}, {"x", nr::detail::make_infinity<double>()}},
                      &counts)[0] == predict_line("NA,2,inf"));
  CHECK(model.predict(nr::Record{{"member", true}, {"kids", 2}, {"x", "NA"}}, &counts)[0] ==
        predict_line("True,2,"));
  model.predict(nr::Record{{"member", true}, {"kids", 2}, {"x", 40}}, &counts);
  model.predict(nr::Record{{"member", true}, {"kids", 2}, {"x", 3}}, &counts);
  CHECK(counts.missing == std::vector<Index>{1, 0, 2});
  CHECK(counts.out_of_range == std::vector<Index>{0, 0, 1});
}

TEST_CASE("TableModel::predict names a mismatch with the training format") {
  nr::Random random(1);
  const auto model = fit_small(test::generate_table("rate;mass;day;y", 60, [&](int row) {
    return std::format("{}%;{}.{:03},5 kg;{}/3/2024;{}", 1 + random.below(30), 1 + random.below(9),
                       random.below(1000), 1 + row % 28, random.below(999));
  }));
  const auto predict_line = [&](const std::string& line) {
    return model.predict(test::parse_csv("rate,mass,day\n" + line + "\n"))(0, 0);
  };
  const double expected = predict_line("12.5%,1234,2/3/2024");
  CHECK(model.predict(nr::Record{{"rate", 0.125}, {"mass", "1.234 kg"}, {"day", "2024-03-02"}})[0] == expected);
  test::check_error([&] { predict_line("12.5,1234,2/3/2024"); }, {"line 2", "\"rate\"", "ambiguous"});
  test::check_error([&] { model.predict(nr::Record{{"rate", 12.5}, {"mass", 1}, {"day", "2/3/2024"}}); },
                    {"\"rate\"", "ambiguous"});
  test::check_error([&] { predict_line("12.5%,1234 lb,2/3/2024"); }, {"\"mass\"", "\"lb\"", "\"kg\""});
  test::check_error([&] { predict_line("12%,1.234,2/3/2024"); }, {"\"mass\"", "CsvOptions::decimal"});
  test::check_error([&] { predict_line("12.5%,1234,3/22/2024"); }, {"\"day\"", "day first"});
}

TEST_CASE("fold_case leaves text that ends inside a UTF-8 character unchanged") {
  CHECK(nr::detail::fold_case("A\xCB\x9D\xD3") == "A\xCB\x9D\xD3");
  CHECK(test::parse_csv("a\xCB\x9D\xD3\x86\n1\n2\n").rows() == 2);
}
