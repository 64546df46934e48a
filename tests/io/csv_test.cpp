#include <fstream>
#include <sstream>

#include <neurite/detail/csv/record_reader.hpp>
#include <neurite/io/csv.hpp>
#include <neurite/io/files.hpp>
#include <nlohmann/json.hpp>

#include "support/real_data.hpp"
#include "support/temporary_directory.hpp"

namespace {

nr::Table parse(const std::string& text, const nr::CsvOptions& options = {}) {
  std::istringstream stream(text);
  return nr::read_csv(stream, options);
}

void check_rejected(const std::string& text, std::initializer_list<const char*> parts) {
  CAPTURE(text.substr(0, 200));
  test::check_error([&] { parse(text); }, parts);
}

std::string repeat_text(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

}  // namespace

TEST_CASE("read_csv gives the same table in every dialect") {
  const std::string text = GENERATE(
      as<std::string>(), "a,kind,b\n1,y,2.5\n-3e1,x,4000\n",
      "\xEF\xBB\xBF\"a\",kind, b\r\n\r\n+1 ,\"y\",2.5\r\n,,\r\n-30,x,4000", "a;kind;b\r1;y;2,5\r-30;x;4 000\r",
      "sep=|\na|kind|b\n1|y|250%\n-30|x|4000\n", "a\tkind\tb\t\n1\ty\t2.5\t\n-30\tx\t4000\t\n",
      "  a   kind  b\n  1   y   2.5\n-30 \"x\"\t4000\n", "Results for May\n\na,kind,b\n1,y,2.5\n-30,x,4000\n",
      "Results,,\n,,\nA,KIND,B\n1,y,\"2,5\"\n\xE2\x88\x92"
      "30,x,4000\n",
      "a,kind,b\n$1,y,2.50\n(30),x,\"4,000.00\"\n");
  CAPTURE(text);
  const nr::Table table = parse(text);
  const auto data = table.labeled<float>("kind", {"x", "y"});
  CHECK(test::get_max_difference(data.x, Matrix<float>{{1, 2.5}, {-30, 4000}}) == 0);
  CHECK(data.y == Eigen::Vector2i(1, 0));
  CHECK(table.column("kind").categories == std::vector<std::string>{"x", "y"});
}

TEST_CASE("read_csv numbers the columns of a file with no header") {
  const nr::Table table = parse("1.5,red\n2,blue\n3,red\n");
  CHECK_FALSE(table.has_header());
  CHECK(table.rows() == 3);
  CHECK(table.column("2").text(1) == "blue");
  CHECK(parse("1,2\n3,4\n", {.header = true}).rows() == 1);
}

TEST_CASE("read_csv reads the default and the given missing-value markers") {
  const nr::Table table =
      parse("a,b\n1,\n2,NA\n3,n/a\n4,NaN\n5,?\n6,-999.0\n7,none\n8,5\n", {.missing = {"-999", "None"}});
  for (Index row = 0; row < 7; ++row) CHECK(table.column("b").is_missing(row));
  CHECK(table.column("b").values[7] == 5);
}

TEST_CASE("read_csv reads numbers mixed with a word as text only if the word is frequent") {
  const std::string codes = "children,b\n" + repeat_text("0,1\n1,2\n2,3\n", 30);
  CHECK(parse(codes + repeat_text("3+,4\n", 9)).column("children").categories ==
        std::vector<std::string>{"0", "1", "2", "3+"});
  check_rejected(codes + repeat_text("3+,4\n", 2), {"line 92", "CsvOptions::text_columns"});
  check_rejected(codes + repeat_text("#REF!,4\n", 9), {"line 92", "spreadsheet error"});
}

TEST_CASE("read_csv keeps separators, quotes and line breaks in quoted fields") {
  CHECK(parse("a,b\n\"x,\"\"y\"\"\nz\",1\n").column("a").text(0) == "x,\"y\"\nz");
}

TEST_CASE("read_csv rejects ambiguous input with its line and the option that resolves it") {
  check_rejected("a,b\n1,2\n3\n4,5\n", {"line 3", "1 fields", "add 3 to"});
  check_rejected("a,b\n\"p\nq\",2\nr,oops\ns,3\n", {"line 4", "\"b\"", "oops", "CsvOptions::missing"});
  check_rejected("a,b\n1,2\n2,--3\n3,4\n", {"line 3", "not a number"});
  check_rejected("a,b\n1,2\n2,#DIV/0!\n3,4\n", {"line 3", "spreadsheet error"});
  check_rejected("a,b\nkg,m\n1,2\n3,4\n5,6\n", {"line 2", "CsvOptions::skip_lines"});
  check_rejected("name,b\np,1\nq,2\nTotal,3\n", {"line 4", "totals"});
  check_rejected("a,b\n1,2\n2,3\n3,4\n4,5\n10,14\n", {"line 6", "totals"});
  check_rejected("a,b\n" + repeat_text("1,\n2,3\n,4\n", 9) + "27,63\n", {"line 29", "totals"});
  check_rejected("a;b\n1,234;2\n5,678;3\n", {"line 2", "1234", "1.234", "CsvOptions::decimal"});
  check_rejected("a,b\n1,caf\xE9\n", {"line 2", "UTF-8"});
  check_rejected(std::string("\xFF\xFE"
                             "a\0,\0b\0",
                             8),
                 {"UTF-8"});
  check_rejected("a\n\"open\n", {"line 2", "quote"});
  check_rejected("", {"no rows"});
  check_rejected("a,b\n" + repeat_text("1.5,2\n", 400'000) + "1,late\n", {"line 400002", "late"});
  check_rejected(repeat_text("1,", 100'001), {"100000", "limit"});
}

TEST_CASE("Table::regression and labeled reject columns of the wrong type") {
  test::check_error([] { parse("a,b\nx,2\n").regression<float>({"b"}); }, {"\"a\" holds text"});
  test::check_error([] { parse("a,b\n1,2.5\n").labeled<float>("b"); }, {"2.5", "not a class label"});
}

TEST_CASE("read_csv reports an invalid cell in the fields of the Error") {
  const test::TemporaryDirectory directory;
  const std::filesystem::path path = directory / "cells.csv";
  nr::replace_file(path, "a,b\n1,2\n3,oops\n4,5\n6,7\n");
  try {
    nr::read_csv(path);
    FAIL("nothing was thrown");
  } catch (const nr::Error& error) {
    CAPTURE(error.what());
    CHECK(std::string_view(error.what()).starts_with(path.string() + ": line 3"));
    const nr::ErrorDetails details = error.get_details();
    CHECK(details.file == path.string());
    CHECK(details.line == 3);
    CHECK(details.column == "b");
    CHECK(details.value == "oops");
    CHECK(std::ranges::contains(details.hints, "CsvOptions::missing", &nr::OptionHint::option));
  }
}

TEST_CASE("read_csv names a file that it cannot open") {
  test::check_error([] { nr::read_csv("no such file.csv"); }, {"no such file.csv"});
}

TEST_CASE("CsvOptions::decimal resolves an ambiguous number") {
  CHECK(parse("a;b\n1,234;2\n", {.decimal = ','}).column("a").values[0] == 1.234);
}

TEST_CASE("read_csv reads the layouts of R, pandas and Excel") {
  for (const char* text : {"\"a\",\"b\"\n\"1\",2.5,7\n\"2\",3.5,8\n", "\"a\" \"b\"\n\"1\" 2.5 7\n\"2\" 3.5 8\n"}) {
    CHECK(parse(text).numbers<double>({"a", "b"}) == Matrix<double>{{2.5, 7}, {3.5, 8}});
  }
  CHECK(parse("0,1,y\n0.5,1.5,no\n2.5,3.5,no\n").names() == std::vector<std::string>{"0", "1", "y"});
  CHECK(parse("0,1,no\n2,3,no\n4,1,yes\n").rows() == 3);
  const nr::Table short_rows = parse("a;b;c\n1;2;\n3;4;9\n5;6\n7;8\n9;1\n");
  CHECK(short_rows.rows() == 5);
  CHECK(short_rows.column("c").values[1] == 9);
  CHECK(short_rows.column("c").is_missing(2));
  CHECK(parse("a,b\n1,2\n\n,\n3,4\n").rows() == 3);
}

TEST_CASE("read_csv lists every row of totals, and accepts a category named Total") {
  const std::string north = "N,10.5,1\nN,20,2\nN,30,4\n";
  const std::string south = "S,5,3\nS,6.5,1\nS,7,9\n";
  const std::string header = "region,amount,count\n";
  check_rejected(header + "Total,79,20\n" + north + south, {"add 2 to"});
  check_rejected(header + north + south + "Total,79,20\nAverage,13.17,3.33\n", {"add 8,9 to"});
  check_rejected(header + north + "N Total,60.5,7\n" + south + "S Total,18.5,13\nGrand Total,79,20\n",
                 {"add 5,9,10 to"});
  check_rejected(header + north + south + ",79,20\n" + south + north + ",79,20\n" + north, {"add 8,15 to"});
  CHECK(parse(header + north + "Total Loss,12,2\n" + south + "Total Loss,3,3\nAverage,1,1\n").rows() == 9);
  check_rejected(header + north + "World,79,20\n" + south, {"add 5 to"});
  CHECK(parse("rating,year\n" + repeat_text("Poor,2011\nGood,2014\nGood,2019\nAverage,2016\n", 9)).rows() == 36);
}

TEST_CASE("read_csv names the format of a file that is not CSV") {
  check_rejected("PK\x03\x04 and the archive", {"Excel", "save the sheet as CSV"});
  check_rejected("\x1F\x8B\x08", {"gzip"});
  check_rejected("% a comment\n\n@RELATION iris\n@attribute a numeric\n", {"ARFF"});
  check_rejected("+1 1:0.5 4:2\n-1 2:1\n", {"LIBSVM"});
  check_rejected("{\"a\": 1}\n{\"a\": 2}\n", {"JSON"});
}

TEST_CASE("the CSV record reader splits fields of any length") {
  nr::Random random(5);
  const char separator = GENERATE(',', ';', '\t');
  std::vector<std::vector<std::string>> records(200);
  std::string text;
  for (auto& record : records) {
    for (int j = 0; j < 6; ++j) {
      const Index max_length = random.below(4) == 0 ? 200 : 9;
      record.emplace_back(random.below(max_length) + (j == 0 ? 1 : 0), static_cast<char>('a' + j));
      const bool quoted = random.below(8) == 0;
      if (quoted) record.back() = "x" + (separator + record.back()) + "y";
      const std::string padding(random.below(8) == 0 ? 2 : 0, ' ');
      text.append(padding).append(quoted ? '"' + record.back() + '"' : record.back()).append(padding);
      text += j < 5 ? std::string{separator} : random.below(2) == 0 ? "\n" : "\r\n";
    }
  }
  nr::detail::CsvRecordReader reader(text, true, 1, separator, {});
  std::vector<std::string_view> fields;
  for (const auto& record : records) {
    REQUIRE(reader.read_record(fields));
    REQUIRE(std::vector<std::string>(fields.begin(), fields.end()) == record);
  }
  CHECK_FALSE(reader.read_record(fields));
}

TEST_CASE("CsvReader::read returns each row once across chunk boundaries") {
  std::string text = "n,note\r\n";
  for (int i = 0; i < 150'000; ++i) text += std::to_string(i) + (i % 3 == 0 ? ",\"two\r\nlines\"\r\n" : ",one\r\n");
  std::istringstream stream(text);
  nr::CsvReader reader(stream);
  Index row_index = 0;
  Index mismatch_count = 0;
  for (nr::Table chunk = reader.read(7001); chunk.rows() > 0; chunk = reader.read(7001)) {
    for (Index i = 0; i < chunk.rows(); ++i, ++row_index) {
      mismatch_count += chunk.columns()[0].values[i] != static_cast<double>(row_index) ||
                        (chunk.columns()[1].text(i) == "one") == (row_index % 3 == 0);
    }
  }
  CHECK(row_index == 150'000);
  CHECK(mismatch_count == 0);
}

TEST_CASE("read_csv reads published files with the expected shapes") {
  if (!test::has_real_data()) return;
  const auto check_shape = [](const std::string& name, Index rows, Index columns, Index text_column_count,
                              const nr::CsvOptions& options = {}) {
    CAPTURE(name);
    const nr::Table table = nr::read_csv(test::get_data_path("raw/" + name), options);
    CHECK(table.rows() == rows);
    CHECK(std::ssize(table.columns()) == columns);
    CHECK(std::count_if(table.columns().begin(), table.columns().end(),
                        [](const nr::Column& column) { return column.is_text(); }) == text_column_count);
  };
  check_shape("german.data", 1000, 21, 13);
  check_shape("auto-mpg.data", 398, 9, 1);
  check_shape("winequality-red.csv", 1599, 12, 0);
  check_shape("concrete.csv", 1030, 9, 0);
  check_shape("ai4i2020.csv", 10000, 14, 2);
  check_shape("bezdekIris.data", 150, 5, 1);
  check_shape("penguins.csv", 344, 8, 3);
  check_shape("data_akbilgic.csv", 536, 10, 1);
  check_shape("hydraulic_temperature.txt", 2205, 60, 0);
  check_shape("hydraulic_condition.txt", 2205, 5, 0);
  check_shape("higgs_signal.csv", 4999, 35, 2);
  check_shape("higgs_background.csv", 4999, 35, 2);
}

TEST_CASE("read_csv passes the csv-spectrum suite") {
  if (!test::has_real_data()) return;
  for (const auto& entry : std::filesystem::directory_iterator(test::get_data_path("csv-spectrum/csvs"))) {
    CAPTURE(entry.path());
    const nr::Table table = nr::read_csv(entry.path(), {.all_text = true});
    nlohmann::json rows = nlohmann::json::array();
    for (Index i = 0; i < table.rows(); ++i) {
      for (const nr::Column& column : table.columns()) rows[i][column.name] = column.text(i);
    }
    CHECK(rows.dump() == nlohmann::json::parse(std::ifstream(test::get_data_path("csv-spectrum/json") /
                                                                 entry.path().stem() += ".json"))
                             .dump());
  }
}
