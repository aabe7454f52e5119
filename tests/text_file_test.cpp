// Delimited text and Matrix Market. tests/interop has them against NumPy and SciPy.

#include <cmath>
#include <complex>
#include <random>

#include "support/support.hpp"

namespace numcore::test {
namespace {

const double nan = std::nan("");

/// On the CPU, since a GPU may have no f64.
io::Table table(const std::string& text, io::CsvOptions options = {}, const char* name = "a.csv") {
  options.device = Device();
  return io::load_table(ScratchFolder().write(name, text), options);
}
Content csv(const std::string& text, const io::CsvOptions& options = {}) {
  return content(table(text, options).values);
}

Tensor market(const std::string& kind, const std::string& rest) {
  return io::load(ScratchFolder().write("a.mtx", "%%MatrixMarket matrix " + kind + "\n" + rest), {.device = Device()});
}

sparse::Matrix coordinates(const std::string& kind, const std::string& rest) {
  const std::string text = "%%MatrixMarket matrix coordinate " + kind + "\n" + rest;
  return io::load_sparse(ScratchFolder().write("a.mtx", text), {.device = Device()});
}

TEST_CASE("a table reads the same however it was saved") {
  const Content expected{f64, {2, 2}, {1.5, -2, 3000, 0.25}};
  for (const std::string text :
       {"1.5,-2\n3000,.25", "\xEF\xBB\xBF\x31.5, -2\r\n\r\n3e3, +0.25\r\n", "1.5\t-2\r3D3\t0.25\r",
        "1.5|-2\n3000|0.25\n", "  1.5   -2\n3000 0.25  \n", "1,5;-2\n3000;0,25\n", "1,5 -2\n3000 0,25\n",
        "\"1,5\",-2\n3000,\"0,25\"\n", "1,5;\xE2\x88\x92\x32\n3.000,0;0,25\n", "1.5,-2\n\"3,000.0\",0.25\n",
        "1,5;-2\n3 000;0,25\n", "sep=;\n1.5;-2\n3000;0.25\n",
        "Run 7 of 9\nDate:,2020-01-01\n\n\"a\nb\",c\n1.5,-2\n# later\n3000,0.25\n",
        ",,,\n,x,y,\n,1.5,-2,\n,3000,0.25,\n,,,\n"}) {
    CHECK_MESSAGE(csv(text) == expected, text);
  }
  CHECK(csv(std::string("\xFF\xFE"
                        "1\0\t\0"
                        "2\0\r\0\n\0",
                        12)) == Content{f64, {1, 2}, {1, 2}});
  CHECK(csv("1,,NA\n,,\n#N/A,1e999,-1e-999\n") == Content{f64, {3, 3}, {1, nan, nan, nan, nan, nan, nan, INFINITY, 0}});
  CHECK(content(table("1,5\n2,25\n", {}, "a.tsv").values) == Content{f64, {2, 1}, {1.5, 2.25}});
  CHECK(table("title\n\"a, \"\"b\"\"\";c\n1;2\n").names == std::vector<std::string>{"a, \"b\"", "c"});
}

TEST_CASE("a table that could mean two things is refused, until an option says which") {
  CHECK_ERROR(io, "line 1: '1,234' may have decimals or thousands", csv("1,234;5\n"));
  CHECK(csv("1,234;5\n", {.decimal = ','}) == Content{f64, {1, 2}, {1.234, 5}});
  CHECK(csv("1,234;5\n", {.decimal = '.'}) == Content{f64, {1, 2}, {1234, 5}});
  CHECK_ERROR(io, "line 2: '1.234'", csv("1,5;2\n1.234;5\n"));
  CHECK_ERROR(io, "different decimal marks", csv("1,5;2.5\n"));
  CHECK_ERROR(io, "line 2 has more cells than the header", csv("mass\n1,5\n2,25\n"));
  CHECK(csv("mass\n1,5\n2,25\n", {.decimal = ','}) == Content{f64, {2, 1}, {1.5, 2.25}});
  CHECK_ERROR(io, "line 1: 'l' is not a number", csv("l,2\n3,4\n"));
  CHECK(table("year,2020\n3,4\n", {.skip_lines = 1}).names == std::vector<std::string>{"year", "2020"});
  CHECK_ERROR(io, "line 2: 'setosa' is not a number", csv("length,kind\n5.1,setosa\n4.9,setosa\n"));
  CHECK(csv("length,kind\n5.1,setosa\n4.9,setosa\n", {.columns = {{0}}}) == Content{f64, {2, 1}, {5.1, 4.9}});
}

TEST_CASE("no row of data is taken for a title or a comment") {
  for (const char* text : {"v\n<0.1\n<0.1\n0.5", "a,b\n5%,6%\n0,0", "a,b\n1,2,oops\n3,4", "a;b\n1,;2,\n3;4",
                           "a,b\n#DIV/0!,2\n3,4", "a,b\n####,2\n3,4", "x,y\n1,5,2,5\n3,5,4,5", "mass\n1 234\n2 345"}) {
    CHECK_ERROR(io, "line 2", csv(text));
  }
  CHECK_ERROR(io, "header of numbers", csv(",0,1\n0,1.5,2.5\n"));
  const Content gaps{f64, {2, 1}, {nan, 5}};
  CHECK_ERROR(io, "line 2: '?'", csv("id,v\n1,?\n3,5", {.columns = {{1}}}));
  CHECK(csv("id,v\n1,?\n3,5", {.columns = {{1}}, .missing = {"?"}}) == gaps);
  CHECK(csv("-999\n5", {.missing = {"-999"}}) == gaps);
  CHECK(csv("n,v\n#1 fan,\nbar,5", {.columns = {{1}}}) == gaps);
  CHECK(csv("a,b\n,\n1,2") == Content{f64, {2, 2}, {nan, nan, 1, 2}});
  CHECK(csv("t v\n10 100,5\n20 200,25") == Content{f64, {2, 2}, {10, 100.5, 20, 200.25}});
  CHECK(csv("Name Wert\nfoo 1,5\nbar 2,5", {.columns = {{1}}}) == Content{f64, {2, 1}, {1.5, 2.5}});
  CHECK(table("\"400\",\"500\"\n1,2").names == std::vector<std::string>{"400", "500"});
  CHECK(table("a,b\nkg,m\n1,2").names == std::vector<std::string>{"a", "b"});
  CHECK(table("x y\n1 10 20").names == std::vector<std::string>{"", "x", "y"});
}

TEST_CASE("a broken table is refused with its line") {
  CHECK_ERROR(io, "a.csv': line 3 has 1 cells, and line 1 has 2", csv("1,2\n\n3\n"));
  CHECK_ERROR(io, "line 2: '4x' in column 1", csv("1,2\n3,4x\n"));
  CHECK_ERROR(io, "line 2: a quote is never closed", csv("1,2\n3,\"4\n"));
  CHECK_ERROR(io, "empty", csv(""));
  CHECK_ERROR(io, "no line of numbers", csv("a,b\n"));
  std::string wide = "1";
  std::string gaps;
  for (int i = 1; i < 3000; ++i) {
    wide += ",1";
    gaps += "\n,";
  }
  CHECK_ERROR(io, "most of its 3001 rows are empty", csv(wide + gaps + '\n' + wide));
  CHECK_ERROR(io, "not text", csv(std::string("\x93NUMPY\1\0", 8)));
  CHECK_ERROR(index, "no column 2", csv("1,2\n", {.columns = {{2}}}));
  CHECK_ERROR(value, "separator", csv("1.2", {.separator = '.'}));
  std::mt19937 random(2);
  for (int round = 0; round < 2000; ++round) {
    std::string text(random() % 12, ' ');
    for (char& letter : text) letter = "0123,,.;\t\n\n\" -e#x'"[random() % 18];
    const std::string error = error_of([&] { CHECK(table(text).values.size() > 0); });
    CHECK_MESSAGE((error == "no error" || error.starts_with("io: ")), text, error);
  }
}

TEST_CASE("text files keep every digit") {
  const ScratchFolder folder;
  const DeviceScope on{Device()};
  const random::Generator g(8);
  const Tensor x = random::normal(g, {300, 7}, {.dtype = f64}) *
                   exp(random::uniform(g, {300, 7}, {.low = -740, .high = 700, .dtype = f64}));
  x(0, 0).assign(nan);
  for (const char* name : {"a.csv", "a.tsv", "a.mtx"}) {
    io::save(folder.path(name), x);
    CHECK(content(io::load(folder.path(name))) == content(x));
  }
  io::save_csv(folder.path("b.csv"), tensor({{1, -2}}), {.separator = ';', .names = {"a\"", "b"}});
  CHECK(read_bytes(folder.path("b.csv")) == "\"a\"\"\";\"b\"\n1;-2\n");
  CHECK_ERROR(shape, "a matrix or a vector", io::save(folder.path("c.mtx"), ones({1, 1, 1})));
  CHECK_ERROR(dtype, "real numbers", io::save(folder.path("c.csv"), ones({1}, {.dtype = c64})));
}

TEST_CASE("a Matrix Market array has each symmetry") {
  CHECK(content(market("array real general", "% note\n\n2 2\n1\n2.5D0\n+3\n4")) ==
        Content{f64, {2, 2}, {1, 3, 2.5, 4}});
  CHECK(content(market("ARRAY Integer Symmetric", "2 2\n1\n2\n3\n")) == Content{i64, {2, 2}, {1, 2, 2, 3}});
  CHECK(content(market("array real skew-symmetric", "2 2\n5\n")) == Content{f64, {2, 2}, {0, -5, 5, 0}});
  CHECK(market("array complex hermitian", "2 2\n1 0\n2 3\n4 0\n")(0, 1).item<std::complex<double>>() ==
        std::complex(2.0, -3.0));
  CHECK(content(market("array unsigned-integer general", "1 1\n7\n")) == Content{i64, {1, 1}, {7}});
  CHECK(market("array real general", "2 1\n1.5-100\n-.25+101\n").to_vector<double>() ==
        std::vector{1.5e-100, -.25e101});
  CHECK_ERROR(io, "'1.5-2' is not a number", market("array real general", "1 1\n1.5-2\n"));
  CHECK_ERROR(unsupported, "compressed text", io::load(ScratchFolder().write("a.mtx.gz", "\x1F\x8B")));
  CHECK(market("array real general", "0 1000000000000\n").shape() == Shape{0, 1000000000000});
  CHECK_ERROR(io, "cannot hold a matrix", market("array real general", "4294967296 4294967296\n1\n"));
  CHECK_ERROR(io, "line 4: 'x' is not a number", market("array real general", "2 1\n1\nx\n"));
  CHECK_ERROR(io, "'2' follows the last value", market("array real general", "1 1\n1\n2\n"));
  CHECK_ERROR(io, "no symmetry", market("array real symmetric", "1 2\n1\n2\n"));
  CHECK_ERROR(io, "'pattern'", market("array pattern general", "1 1\n"));
  CHECK_ERROR(unsupported, "load_sparse", market("coordinate real general", "1 1 0\n"));
}

TEST_CASE("Matrix Market coordinates have each field and symmetry") {
  const auto dense = [](const std::string& kind, const std::string& rest) {
    return content(to_dense(coordinates(kind, rest)));
  };
  CHECK(dense("REAL General", "% note\r\n\r\n2 2 3\r\n2 1 2.5D0\r\n\r\n 1\t2 +3 % why\r\n2 1 1") ==
        Content{f64, {2, 2}, {0, 3, 3.5, 0}});
  CHECK(dense("integer symmetric", "2 2 2\n1 1 4\n2 1 7\n") == Content{f64, {2, 2}, {4, 7, 7, 0}});
  CHECK(dense("unsigned-integer symmetric", "3 3 3\n2 1 4\n1 3 5\n2 1 2\n") ==
        Content{f64, {3, 3}, {0, 6, 5, 6, 0, 0, 5, 0, 0}});
  CHECK(dense("real skew-symmetric", "2 2 1\n2 1 5\n") == Content{f64, {2, 2}, {0, -5, 5, 0}});
  CHECK(dense("pattern general", "1 3 2\n1 3\n1 1\n") == Content{f64, {1, 3}, {1, 0, 1}});
  CHECK(to_dense(coordinates("complex hermitian", "2 2 1\n2 1 2 3\n"))(0, 1).item<std::complex<double>>() ==
        std::complex(2.0, -3.0));
  CHECK(coordinates("real general", "2 1000000000000 1\n1 1000000000000 0\n").nnz() == 1);
}

TEST_CASE("damaged Matrix Market coordinates are errors that give the line") {
  const auto general = [](const std::string& rest) { return coordinates("real general", rest); };
  CHECK_ERROR(io, "line 4: the row is 3, and should be from 1 to 2", general("2 2 2\n1 1 1\n3 1 1\n"));
  CHECK_ERROR(io, "line 3: the column is 0", general("2 2 1\n1 0 1\n"));
  CHECK_ERROR(io, "declares 1000000000000000 entries, and has 1", general("2 2 1000000000000000\n1 1 1\n"));
  CHECK_ERROR(io, "line 4: the file declares 1 entries, and has more", general("2 2 1\n1 1 1\n2 2 1\n"));
  CHECK_ERROR(io, "line 3: the entry is cut short", general("2 2 2\n1 1\n2 2 1\n"));
  CHECK_ERROR(io, "line 3: '2' follows the entry", general("2 2 1\n1 1 1 2\n"));
  CHECK_ERROR(io, "the size is three numbers", general("2 2\n1 1 1\n"));
  CHECK_ERROR(io, "only zeros on its diagonal", coordinates("real skew-symmetric", "2 2 1\n1 1 5\n"));
  CHECK_ERROR(io, "line 5: the entries 1 2 and 2 1 are both listed",
              coordinates("real symmetric", "3 3 3\n2 1 5\n3 1 1\n1 2 5\n"));
  CHECK_ERROR(memory, "", general("1000000000000000 1 0\n"));
}

TEST_CASE("a sparse matrix comes back from its file with every entry and every digit") {
  const ScratchFolder folder;
  const DeviceScope on(Device{});
  const Tensor values =
      complex(tensor(std::vector{0.1, 0.0, -1e-300}, {3}), tensor(std::vector{1.0 / 3, 0.0, 7.0}, {3}));
  const sparse::Matrix a = sparse::from_coo(tensor({0, 1, 1}), tensor({2, 0, 3}), values, {3, 4});
  io::save_matrix_market(folder.path("a.mtx"), to_csc(a));
  CHECK(io::is_sparse(folder.path("a.mtx")));
  const sparse::Matrix loaded = io::load_sparse(folder.path("a.mtx"));
  CHECK(loaded.nnz() == 3);
  CHECK(all(to_dense(loaded) == to_dense(a)).item<bool>());

  io::save(folder.path("b.mtx"), to_dense(a));
  CHECK_FALSE(io::is_sparse(folder.path("b.mtx")));
  CHECK(io::load_sparse(folder.path("b.mtx")).nnz() == 2);
}

}  // namespace
}  // namespace numcore::test
