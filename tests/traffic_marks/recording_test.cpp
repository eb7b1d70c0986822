#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <cmath>
#include <map>
#include <random>
#include <thread>

#include "support/error.hpp"
#include "support/files.hpp"
#include "traffic/recording/comparison.hpp"
#include "traffic/recording/reader.hpp"
#include "traffic/recording/writer.hpp"

namespace plait::recording {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string kHeader = "{\"type\":\"plait-traffic\",\"version\":1}\n";
const std::string kEnd = "{\"type\":\"end\"}\n";

std::string numbered(int number) { return R"({"type":"n","n":)" + std::to_string(number) + "}\n"; }

class Recording : public testing::Test {
 protected:
  ~Recording() override { unlink(path.c_str()); }

  std::vector<std::int64_t> read() {
    Reader reader(path);
    std::vector<std::int64_t> numbers;
    while (const auto record = reader.next()) {
      numbers.push_back(record->integer("n"));
      EXPECT_EQ(reader.at(record->position).fields, record->fields);
    }
    notice = reader.notice();
    return numbers;
  }

  std::vector<std::int64_t> read(const std::string& text) {
    write_file(path, text);
    return read();
  }

  std::string path = testing::TempDir() + "recording-" + std::to_string(getpid());
  std::string notice;
};

TEST(Spelling, AnyBytesComeBackAsKeysAndAsValues) {
  std::mt19937 random(1);
  const std::string pieces[] = {"$", "bytes", "float",        "\"",       "\\",
                                "é", "😀",    "\xed\xa0\x80", "\xc0\x80", "\r\n"};
  for (int round = 0; round < 3000; ++round) {
    std::string bytes;
    for (unsigned count = random() % 4; count > 0; --count)
      bytes += random() % 3 == 0 ? std::string(1, static_cast<char>(random())) : pieces[random() % 10];
    const Json value = {{bytes, bytes}};
    const std::string text = to_text(value);
    ASSERT_TRUE(Json::accept(text)) << text;
    ASSERT_EQ(from_text(text), value) << text;
  }
}

TEST(Spelling, NumbersComeBackExactly) {
  for (const Json& number :
       {Json(UINT64_MAX), Json(INT64_MIN), Json(0.1), Json(5e-324), Json(1.0), Json(-HUGE_VAL)}) {
    EXPECT_EQ(from_text(to_text(number)), number);
    EXPECT_EQ(from_text(to_text(number)).type(), number.type());
  }
  EXPECT_TRUE(std::signbit(from_text(to_text(-0.0)).get<double>()));
  EXPECT_TRUE(matches(from_text(to_text(NAN)), NAN));
}

TEST_F(Recording, IsPrivateEvenIfTheFileWasNot) {
  write_file(path, "older");
  chmod(path.c_str(), 0644);
  Writer(path, Writer::Mode::replace).finish();
  struct stat status{};
  stat(path.c_str(), &status);
  EXPECT_EQ(status.st_mode & 0777, 0600U);
  EXPECT_EQ(read_file(path), kHeader + kEnd);
}

TEST_F(Recording, ThreadsAndProcessesWriteWholeRecords) {
  Writer first(path, Writer::Mode::replace);
  const pid_t child = fork();
  Writer writer(path, Writer::Mode::join);
  const auto write_many = [&] {
    for (int number = 0; number < 100; ++number)
      writer.write("n", {{"n", number}, {"padding", std::string(number * 50, 'x')}});
  };
  std::thread other(write_many);
  write_many();
  other.join();
  if (child == 0) _exit(0);
  waitpid(child, nullptr, 0);
  first.finish();
  std::map<std::int64_t, int> counts;
  for (const std::int64_t number : read()) ++counts[number];
  EXPECT_THAT(counts, testing::AllOf(testing::SizeIs(100), testing::Each(testing::Pair(testing::_, 4))));
  EXPECT_EQ(notice, "");
}

TEST_F(Recording, CutAtAnyByteOpensUpToItsLastWholeRecordAndSaysSo) {
  const std::string line = R"({"type":"n","n":1,"x":[true,null,-1.5e3,"é\u0001\"",{"type":"n","n":2}]})";
  const std::string whole = kHeader + line + "\n" + line + "\n" + kEnd;
  for (std::size_t size = kHeader.size(); size < whole.size() - 1; ++size) {
    EXPECT_EQ(read(whole.substr(0, size)).size(), (size - kHeader.size() + 1) / (line.size() + 1)) << size;
    EXPECT_THAT(notice, HasSubstr("was cut off after line")) << size;
  }
}

TEST_F(Recording, ARecordTornByOneProcessDoesNotHideTheOthers) {
  EXPECT_THAT(read(kHeader + numbered(1) + R"({"type":"n","x":"ab)" + numbered(2) + kEnd), ElementsAre(1, 2));
  EXPECT_THAT(notice, HasSubstr("cut off after line 2"));
}

TEST_F(Recording, ANewRunFollowsOneThatWasCutOff) {
  write_file(path, kHeader + numbered(1) + R"({"type":"n","n":)");
  Writer writer(path, Writer::Mode::extend);
  writer.write("n", {{"n", 2}});
  writer.finish();
  EXPECT_THAT(read(), ElementsAre(1, 2));
  EXPECT_THAT(notice, HasSubstr("cut off after line 2"));
}

TEST_F(Recording, OnlyARecordingIsExtended) {
  write_file(path, "notes\n");
  EXPECT_THROW(Writer(path, Writer::Mode::extend), Error);
  EXPECT_EQ(read_file(path), "notes\n");
}

TEST_F(Recording, ReadsTheSameWithCrlfAByteOrderMarkAndBlankLines) {
  std::string text = "\xef\xbb\xbf\r\n";
  const std::string clean = kHeader + numbered(1) + numbered(2) + kEnd;
  for (const char letter : clean) text += letter == '\n' ? " \r\n\r\n" : std::string(1, letter);
  EXPECT_THAT(read(text), ElementsAre(1, 2));
  EXPECT_EQ(notice, "");
}

TEST_F(Recording, AMalformedOneNamesItsLine) {
  const std::string lines[] = {
      "nonsense",
      R"({"type":"n","n":)",
      "[1]",
      R"({"n":1})",
      R"({"type":"n","n":"1"})",
      R"({"type":"n","n":1,"x":{"type":"n","n":2})",
      R"({"type":"n","n":1e999})",
      R"({"type":"n","n":1,"x":)" + std::string(9999, '[') + std::string(9999, ']') + "}"};
  for (const std::string& line : lines) {
    EXPECT_THAT([&] { read(fmt::format("{}\n{}\n{}", kHeader, line, kEnd)); },
                ThrowsMessage<Error>(HasSubstr(path + ":3: ")));
  }
  EXPECT_THAT([&] { read(numbered(1)); }, ThrowsMessage<Error>(HasSubstr(":1: not a recording")));
  EXPECT_THAT([&] { read(R"({"type":"plait-traffic","version":2})"); },
              ThrowsMessage<Error>(HasSubstr(":1: this recording has version 2")));
}

TEST_F(Recording, AFileThatCannotGrowStopsTheWriterAndNotTheProgram) {
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{100, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  Writer writer(path, Writer::Mode::replace);
  int written = 0;
  while (writer.write("n", {{"n", 1}})) ++written;
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_THAT(writer.problem(), HasSubstr("File too large"));
  EXPECT_EQ(read().size(), written);
  EXPECT_THAT(notice, HasSubstr("cut off"));
}

}  // namespace
}  // namespace plait::recording
