#include "io/table/samples.h"

#include <zlib.h>

#include "support/files.h"
#include "support/maps.h"

namespace texelnet::io {
namespace {

using namespace std::string_literals;
using Words = std::vector<std::string>;

Samples read_text(std::string_view text, const SampleOptions& options = {}) {
  const test::Scratch folder;
  return read_samples(folder.write("data", text), options);
}

Matrix<float> values_of(const Samples& samples) { return data::Rows(samples.rows).to_dense(); }

void check_refused(std::string_view text, std::string_view cause) {
  test::check_mentions(test::error_of([&] { read_text(text); }), cause);
}

}  // namespace

TEST_CASE("one table reads alike in every format") {
  const Matrix<float> wanted = test::matrix_of({{1, 0, 3}, {0, 5, 6}});
  for (const std::string& text :
       {"1 0 3\n# a comment\n0 5 6 \n"s,
        "\xEF\xBB\xBFid;a;b;c;Class\r\n7;1,0;0;3;x\r\n8;0;5;6;y\r\n"s,
        "\"\",\"a\",\"b\",\"c\"\n\"1\",1,0,3\n\"2\",0,5,6\n"s,
        "# ESOM\n% 2\n% 3\n% 9 1 0 1 1\n% key a skip b c\n1\t1 9 0 3\n2\t0 9 5 6\n"s,
        "%1 2\n%3\n1 0 3 \n0 5 6 \n"s, "0:1 2:3\n1:5 2:6\n"s,
        "+1 3:3 1:1 # unsorted\r\n\r\n-1 qid:4 2:5 3:6\r\n"s,
        "\0\0\x08\x02\0\0\0\x02\0\0\0\x03\x01\0\x03\0\x05\x06"s,
        "\0\0\x0b\x02\0\0\0\x02\0\0\0\x03\0\x01\0\0\0\x03\0\0\0\x05\0\x06"s}) {
    CAPTURE(text);
    CHECK((values_of(read_text(text)) == wanted));
  }
}

TEST_CASE("a gzipped file is unpacked, and a cut one refused") {
  const test::Scratch folder;
  const std::string idx = "\0\0\x08\x03\0\0\0\x01\0\0\0\x03\0\0\0\x02"s + "abcdef";
  gzFile file = gzopen((folder / "x.gz").c_str(), "wb");
  gzwrite(file, idx.data(), idx.size());
  gzclose(file);
  const Samples samples = read_samples(folder / "x.gz", {});
  CHECK_EQ(samples.picture_width, 2);
  CHECK_EQ(values_of(samples)(0, 5), 'f');
  check_refused(read_file(folder / "x.gz").substr(0, 20), "cut off");
  check_refused(idx.substr(0, 19), "cut off");
}

TEST_CASE("ids stay as typed, and a column of words gives the labels") {
  const Samples samples =
      read_text("ID,x,kind,note\n007,1,cat,a\n123456789012,2,NA,a\n9,3,cat,b\n");
  CHECK_EQ(samples.ids, Words{"007", "123456789012", "9"});
  CHECK_EQ(samples.labels, Words{"cat", "", "cat"});
  CHECK_EQ(samples.inputs.names, Words{"x"});
  CHECK_EQ(samples.notes.size(), 3);
  test::check_mentions(read_text("name,x\na,1\nb,2\nTotal,3\n").notes.front(), "total");
  CHECK_EQ(read_text("1,2,3\n4,5,6\n", {.columns = {.ignored = {"3"}, .label = "1"}}).labels,
           Words{"1", "4"});
}

TEST_CASE("empty cells and NA are missing, and a row of them keeps its place") {
  const Samples samples = read_text("a,b,c\n,,\n1,,3\n\n,,\nNA,N/A,nan\n4,5,6\n");
  const Matrix<float> values = values_of(samples);
  REQUIRE_EQ(values.rows(), 3);
  CHECK_EQ(std::ranges::count_if(values.values(), [](float v) { return std::isnan(v); }), 4);
  CHECK_EQ(with_gaps(std::vector{1, 2, 3}, samples.gaps), std::vector{0, 1, 0, 2, 3});

  const test::Scratch folder;
  const Matrix<float> alone = values_of(read_samples(folder.write("x", "1,,3\n"), {}, {{}, 3}));
  CHECK(std::isnan(alone(0, 1)));
  CHECK_EQ(alone(0, 2), 3);
}

TEST_CASE("a model finds its columns by name, and keeps its libsvm base") {
  const test::Scratch folder;
  const Path table = folder.write("x.csv", "extra,B,a\n0,2,1\n");
  CHECK((values_of(read_samples(table, {}, {{{"a", "b"}}, 2})) == test::matrix_of({{1, 2}})));
  CHECK(read_text("0:1 2:1\n").inputs.from_zero);
  CHECK((values_of(read_samples(folder.write("x.svm", "1:5\n"), {}, {{{}, true}, 3})) ==
         test::matrix_of({{0, 5, 0}})));
  CHECK(data::Rows(read_text("1:1\n374998:1\n").rows).sparse() != nullptr);
}

TEST_CASE("bad samples get their line and column") {
  check_refused("1,2\n3,4\n5\n6,7\n", "line 3 has 1 cells");
  check_refused("a,b\n1,2\n3,oops\n5,6\n", R"(line 3, column 2 ("b"): "oops")");
  check_refused("1,2\n3,inf\n", "line 2, column 2");
  check_refused("1,2\n3,1e20\n", "past 1e+15");
  check_refused("a,b\n", "no rows");
  check_refused("1 1:2\n1 1:2 2:x\n", "line 2, column 3");
  check_refused("1 1:2 1:3\n", "index 1 twice");
  check_refused("% 3\n% 2\n% 9 1\n% k a\n1 5\n2 6\n", "2 of 3 rows");
  check_refused("% 2\n% 2\n% 9 1\n% k a\n1 5\n2 1e99\n", "line 6, column 2");
}

TEST_CASE("somoclu's three sample files hold the same rows [data]") {
  const Path folder = test::data_folder() / "tables/somoclu";
  const Matrix<float> plain = values_of(read_samples(folder / "rgbs.txt", {}));
  CHECK_EQ(plain.rows(), 28);
  CHECK((values_of(read_samples(folder / "rgbs.lrn", {})) == plain));
  CHECK((values_of(read_samples(folder / "rgbs.svm", {})) == plain));
  const Samples heart = read_samples(folder / "../libsvm/heart_scale", {});
  CHECK_EQ(data::Rows(heart.rows).columns(), 13);
  CHECK_EQ(heart.labels.at(0), "1");
}

}  // namespace texelnet::io
