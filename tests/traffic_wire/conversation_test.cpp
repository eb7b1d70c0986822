// The replies that a recording gives are checked against a small server that really has the state.
#include "traffic/wire/conversation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

namespace plait::wire {
namespace {

using Command = std::vector<std::string>;

std::string in_resp(const Command& command) {
  std::string text = fmt::format("*{}\r\n", command.size());
  for (const std::string& word : command) text += fmt::format("${}\r\n{}\r\n", word.size(), word);
  return text;
}

class Server {
 public:
  std::string answer(const Command& command) {
    std::map<std::string, int>& values = databases_[selected_];
    const std::string& verb = command[0];
    if (verb == "SELECT") selected_ = command[1];
    if (verb == "SET") values[command[1]] = std::stoi(command[2]);
    if (verb == "DEL") return number(values.erase(command[1]) + values.erase(command[2]));
    if (verb == "INCR") return number(++values[command[1]]);
    if (verb == "GET") return values.contains(command[1]) ? number(values[command[1]]) : "$-1\r\n";
    if (verb == "DBSIZE") return number(values.size());
    if (verb == "WIPE") values.clear();
    return "+OK\r\n";
  }

 private:
  static std::string number(std::size_t value) { return fmt::format(":{}\r\n", value); }

  std::map<std::string, std::map<std::string, int>> databases_;
  std::string selected_ = "0";
};

Command any_command(std::mt19937& random) {
  const auto key = [&] { return std::string(1, static_cast<char>('a' + (random() % 4))); };
  const Command rare[] = {
      {"DBSIZE"}, {"WIPE"}, {"PING"}, {"SELECT", std::to_string(random() % 2)}, {"DEL", key(), key()}};
  const Command usual[] = {{"GET", key()}, {"SET", key(), std::to_string(random() % 9)}, {"INCR", key()}};
  return random() % 4 == 0 ? rare[random() % std::size(rare)] : usual[random() % std::size(usual)];
}

// The commands are pipelined by chance, and the replies come in chance pieces.
void record(Transcript& transcript, const std::vector<Command>& commands, std::mt19937& random) {
  const auto add = [&](const char* type, recording::Json fields) {
    fields.update({{"id", 1}, {"at", 0}});
    recording::Record one{type, std::move(fields)};
    transcript.add(one);
  };
  add("connect", {{"peer", "tcp://127.0.0.1:1"}, {"local", ""}, {"opener", ""}, {"took", 0}});
  Server server;
  std::string replies;
  for (const Command& command : commands) {
    add("send", {{"bytes", in_resp(command)}});
    replies += server.answer(command);
    const std::size_t size = &command == &commands.back() ? replies.size() : random() % (replies.size() + 1);
    add("receive", {{"bytes", replies.substr(0, size)}});
    replies.erase(0, size);
  }
  recording::RuleSet none;
  transcript.finish(none);
}

// Returns whether the player vouched for every reply. Each that it vouches for must be the server's.
bool replay(const Transcript& transcript, const std::vector<Command>& commands, std::mt19937& random) {
  const recording::RuleSet rules;
  Player player(transcript, {.patience = kSecond}, *std::pmr::get_default_resource());
  Conversation conversation(player, rules, player.connect("tcp://127.0.0.1:1", ""));
  Server server;
  for (const Command& command : commands) {
    const std::string request = in_resp(command);
    const std::size_t half = 1 + (random() % (request.size() - 1));
    conversation.hear(request.substr(0, half), 0);
    EXPECT_EQ(conversation.arrival(0).bytes, "");
    conversation.hear(request.substr(half), 0);
    std::string reply;
    for (std::string_view bytes; !(bytes = conversation.arrival(0).bytes).empty();
         conversation.deliver(bytes.size()))
      reply += bytes;
    if (!player.troubles().empty()) return false;
    EXPECT_EQ(reply, server.answer(command)) << fmt::format("{}", fmt::join(command, " "));
  }
  return true;
}

TEST(Conversation, VouchesOnlyForRepliesThatTheServerWouldGive) {
  int vouched = 0;
  int refused = 0;
  for (unsigned seed = 0; seed < 3000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<Command> commands(2 + (random() % 6));
    std::ranges::generate(commands, [&] { return any_command(random); });
    Transcript transcript;
    record(transcript, commands, random);
    ASSERT_TRUE(replay(transcript, commands, random));
    std::vector<Command> changed = commands;
    std::swap(changed[random() % changed.size()], changed[random() % changed.size()]);
    if (random() % 4 == 0) changed.erase(changed.begin());
    if (changed != commands) ++(replay(transcript, changed, random) ? vouched : refused);
  }
  EXPECT_GT(vouched, 300);
  EXPECT_GT(refused, 300);
}

}  // namespace
}  // namespace plait::wire
