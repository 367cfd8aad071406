#include <fmt/core.h>

#include "io/table/csv.h"
#include "io/table/npy.h"
#include "io/table/table_examples.h"
#include "support/files.h"
#include "support/networks.h"

namespace texelnet::io {
namespace {

using test::check_mentions;
using test::error_of;
using Values = std::vector<float>;

Values values_of(const Matrix<float>& matrix) {
  return {matrix.values().begin(), matrix.values().end()};
}

Values numbers_of(std::string_view text) {
  const data::Table table = decode_csv(text);
  return values_of(table.numbers(table.columns_except({})));
}

std::string npy(std::string_view type, bool fortran, std::string_view shape,
                std::string_view data) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type,
                  fortran ? "True" : "False", shape);
  return fmt::format("\x93NUMPY\x01{:c}{:c}{:c}{}{}", 0, header.size(), 0, header, data);
}

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  for (const std::string text :
       {"1.5,2,-3\n4,5.25,6e1\n",
        "a,b,c\r\n1.5,2,-3\r\n4,5.25,60",
        "a,b,c\r1.5,2,-3\r4,5.25,60\r",
        "\uFEFF1.5\t2\t-3\n4\t5.25\t60\n",
        "a;b;c\n1,5;2;-3\n4;5,25;60\n",
        "sep=|\na|b|c\n1.5|2|-3\n4|5.25|60\n",
        "  1.5   2 -3\n  4  5.25 +60 \n",
        "\"a\",\"b, in m\",\"c\"\n\"1,5\",\"2\",\"-3\"\n\"4\",\"5,25\",\"60\"\n",
        "Survey of 2026, first half\n\na,b,c\n\n1.5, 2, -3\n,,\n4, 5.25, 60\n\n",
        "Survey,,\n,,\na,b,c\n1.5,2,-3\n4,5.25,60\n",
        "a,b,c,\n1.5,2,-3,\n4,5.25,60,\n",
        "# a,b,c\n1.5,2,-3\n# a comment\n4,5.25,60\n",
        "\"\",\"a\",\"b\",\"c\"\n\"1\",1.5,2,-3\n\"2\",4,5.25,60\n",
        "\"a\" \"b\" \"c\"\n\"1\" 1.5 2 -3\n\"2\" 4 5.25 60\n",
        ",0,1,2\n0,1.5,2,-3\n1,4,5.25,60\n",
        "# run 5, 20, 30\na,b,c\n1.5,2,-3\n#4,5,6\n4,5.25,60\n",
        "1,5 2 -3\n4 5,25 60\n",
        "a,b,c\n-,-,-\n1.5,2,-3\n4,5.25,60\n",
        "a,b,c\n150%,\u00A02,\u22123\n$4,0.525D+01,60\n",
        "Run,7,\nSamples:,2,\na,b,c\nm,m,s\n1.5,2,(3)\n4,5.25,60\n"}) {
    INFO(text);
    CHECK((numbers_of(text) == Values{1.5, 2, -3, 4, 5.25, 60}));
  }
}

TEST_CASE("a bad table names the line, the column and the cause") {
  const auto error = [](std::string_view text) { return error_of([&] { numbers_of(text); }); };
  check_mentions(error("a,b\n1,2\n\n3,x\n5,6\n"), "line 4, column 2 (\"b\"): \"x\" is not");
  check_mentions(error("1,oops,3\n4,5,6\n7,8,9\n"), "line 1, column 2");
  check_mentions(error("1,,3\n4,5,6\n"), "line 1, column 2: the cell is empty");
  check_mentions(error("1,2\n3,inf\n"), "line 2, column 2: \"inf\"");
  check_mentions(error("1,2\n3,1e60\n"), "\"1e60\"");
  check_mentions(error("1,2\n3,4,5\n6,7\n"), "line 2 has 3 cells");
  check_mentions(error("1\n2,3\n4,5\n"), "line 1 has 1 cells");
  check_mentions(error("x;y\n1.200;1\n950;2\n"), "(\"x\"): \"1.200\" may have");
  check_mentions(error("1.5\t1,5\n2\t3\n"), "one decimal mark");
  check_mentions(error("x\n$1\n€2\n"), "another currency");
  check_mentions(error("x\n1,5\n1,7\n2,5\n"), "--separator");
  check_mentions(error("a,b\n1,2\n3,\"4\n5,6\n"), "line 3 opens a quote");
  check_mentions(error("a,b,c\n1,2,\"x\n3,4,y\n5,6,z\"\n7,8,w\n"), "line 2 opens a quote");
  check_mentions(error("a,b\n1,2\ngr\xF6\xDF,4\n"), "line 3 is not UTF-8");
  check_mentions(error("400,410,420\n0.1,0.5,0.2\n0.7,0.3,0.9\n"), "--no-header");
  check_mentions(error("1\t1,234\n2\t3\n"), "thousands");
  check_mentions(error("a,b\n"), "no rows");
  check_mentions(error(std::string("1\0,\0", 4)), "UTF-8");
}

TEST_CASE("a first row stays data if it is like the others, or has no values") {
  for (const auto& [text, rows] : {std::pair("0,1,2\n3,4,5\n6,7,8\n", 3),
                                   {"0,0,0\n9.5,9.1,9.7\n9.4,9.2,9.6\n", 3},
                                   {"name,a,b\np,,\nq,1,2\nr,3,4\n", 3},
                                   {"a,b\n?,?\nN/A,null\n1,2\n", 3},
                                   {"p,,\nq,1,2\n", 2},
                                   {"a,b\n#N/A,#N/A\n1,2\n", 2},
                                   {"id,a\n#1,5\n#2,6\n", 2},
                                   {"x,Na\n1,2\n", 1},
                                   {"x,y,tags\n1,2,a;b\n3,4,c;d\n", 2}}) {
    INFO(std::string(text));
    CHECK_EQ(decode_csv(text).rows(), rows);
  }
  CHECK((numbers_of("1.200;0.5\n3.450;2\n") == Values{1.2, 0.5, 3.45, 2}));
  CHECK((numbers_of("1.200;0,5\n950;2\n") == Values{1200, 0.5, 950, 2}));
  CHECK((numbers_of("1.5\t1,234\n2\t3\n") == Values{1.5, 1234, 2, 3}));
  CHECK_EQ(decode_csv("x\n1.200\n950\n", {.decimal = TableFormat::Decimal::comma}).values(0, 0),
           1200);
}

TEST_CASE("written text stays text, and numbers read back exactly") {
  const Matrix<float> values = test::make_rows(2, 1);
  const std::string text = encode_csv(values, {"=1+1", "a \"b\""}, {"@x", "-1"}, ',');
  CHECK(text.starts_with("'=1+1,\"a \"\"b\"\"\"\n'@x,"));
  check_mentions(text, "\n-1,");
  CHECK_EQ(decode_csv(encode_csv(values, {"=1+1"}, {}, ',')).columns.at(0).name, "=1+1");
  CHECK((numbers_of(encode_csv(values, {}, {}, ',')) == values_of(values)));
}

TEST_CASE("npy files of any type and order are read") {
  using namespace std::string_view_literals;
  const Matrix<float> values = test::make_rows(3, 5);
  CHECK((decode_npy(encode_npy(values)).values == values));
  CHECK((values_of(decode_npy(npy("|u1", true, "2, 2", "\1\2\3\4")).values) == Values{1, 3, 2, 4}));
  CHECK((values_of(decode_npy(npy(">i2", false, "2,", "\1\2\xff\xff")).values) == Values{258, -1}));
  CHECK((values_of(decode_npy(npy("<f2", false, "2,", "\0\xc1\1\0"sv)).values) ==
         Values{-2.5, 0x1p-24}));
  CHECK_EQ(decode_npy(npy("|i1", false, "1, 2, 2", "\1\2\3\4")).values.columns(), 4);
  check_mentions(error_of([] { decode_npy(npy("<f4", false, "9999999999, 9", "\1\2\3\4")); }),
                 "cut off");
  check_mentions(error_of([] { decode_npy(npy("|O", false, "1,", "\1")); }), "\"|O\"");
}

TEST_CASE("targets become classes or numbers") {
  const data::Table table = decode_csv("x,kind,y\n1,Oak,0.5\n2,ash,1.5\n3,OAK,2\n");
  const TableExamples classes = table_examples(table, nullptr, {.targets = {"KIND"}});
  CHECK((classes.names == Names{{"x", "y"}, {}, {"ash", "Oak"}}));
  CHECK((values_of(classes.targets) == Values{0, 1, 1, 0, 0, 1}));

  const TableExamples numbers = table_examples(table, nullptr, {.columns = {.ignored = {"2"}}});
  CHECK((numbers.names == Names{{"x"}, {"y"}, {}}));
  const data::Table repeating = decode_csv("x,kind,y\n1,Oak,0.5\n2,ash,1.5\n3,Oak,2\n");
  CHECK((table_examples(repeating, nullptr, {}).names == classes.names));
  for (const char* text :
       {"id,x,y,label\n7,1,2,0\n8,3,4,1\n", "label,x,y,id\n0,1,2,7\n1,3,4,8\n"}) {
    CHECK(
        (table_examples(decode_csv(text), nullptr, {}).names == Names{{"x", "y"}, {}, {"0", "1"}}));
  }

  const data::Table labels = decode_csv("tree\nred oak\nash\nash\n");
  CHECK((table_examples(table, &labels, {.columns = {.ignored = {"kind"}}}).names.classes ==
         std::vector<std::string>{"ash", "red oak"}));
  const data::Table too_few = decode_csv("1\n2\n");
  check_mentions(
      error_of([&] { table_examples(table, &too_few, {.columns = {.ignored = {"kind"}}}); }),
      "has 2 rows");
}

TEST_CASE("a model finds its columns by name") {
  const MlpModel model(test::make_network({2, 1}, "identity"), {{"x", "y"}});
  CHECK((values_of(model_inputs(decode_csv("Y,id,x\n1,7,2\n"), model, {})) == Values{2, 1}));
  CHECK((values_of(model_inputs(decode_csv("oak,1,2\n"), model, {})) == Values{1, 2}));
  check_mentions(error_of([&] { model_inputs(decode_csv("x,z\n1,2\n"), model, {}); }), "\"y\"");
  check_mentions(error_of([&] { model_inputs(decode_csv("1,2,3\n"), model, {}); }), "takes 2");
}

}  // namespace texelnet::io
