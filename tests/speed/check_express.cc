// Plays random transactions on a trusted channel three times: with its log
// off, on, and switched at random, as gem5's debug flags switch it. Prints
// "agreed" if the runs differ only in their events.

#include <deque>
#include <iostream>
#include <random>

#include "gemflash/channel/channel.hh"

using namespace gemflash;

namespace
{

constexpr uint32_t Dies = 3;
constexpr uint32_t Planes = 2;
constexpr uint32_t Pages = 6;

enum class Logging
{
    Off,
    On,
    Switched
};

struct Outcome
{
    std::vector<Time> times;
    std::vector<double> readings;
    /** The last quarter of the dies' lines, with their times. */
    std::vector<std::pair<Time, std::string>> lines;
    uint64_t events = 0;
};

struct SwitchedLog : Log
{
    explicit SwitchedLog(const EventQueue &clock) : clock(clock) {}

    bool enabled() const override { return on; }
    void write(const std::string &line) override
    {
        lines.emplace_back(clock.now(), line);
    }

    const EventQueue &clock;
    bool on = false;
    std::vector<std::pair<Time, std::string>> lines;
};

struct Sink : TransactionSink
{
    void finished(Transaction &done) override
    {
        times.insert(times.end(), {done.age, done.started, done.finished,
                                   done.busTime, done.arrayTime});
    }

    std::vector<Time> times;
};

/** Whole microseconds everywhere, so that many steps share an instant. */
SettingTexts
roundSettings(std::mt19937 &draw)
{
    const auto pick = [&draw](std::vector<const char *> choices) {
        return choices[draw() % choices.size()];
    };
    return {{"geometry.ways", std::to_string(Dies)},
            {"geometry.dies", "1"},
            {"geometry.planes", std::to_string(Planes)},
            {"geometry.pages", std::to_string(Pages)},
            {"nand.cell", "tlc"},
            {"nand.one_shot", pick({"true", "false"})},
            {"nand.suspend", pick({"none", "none", "erase", "all"})},
            {"nand.independent_planes", pick({"true", "false"})},
            {"nand.t_read", pick({"9us", "40us"})},
            {"nand.t_prog", "90us"},
            {"nand.t_erase", "200us"},
            {"nand.t_dbsy", pick({"0us", "2us"})},
            {"channel.rate", "1MT/s"},
            {"channel.t_cycle", "1us"},
            {"channel.t_wb", "1us"},
            {"channel.t_rhw", pick({"0us", "1us"})},
            {"channel.t_adl", "1us"},
            {"channel.t_ccs", "1us"}};
}

/** Makes legal transactions for one die at a time. */
class Workload
{
  public:
    Workload(std::mt19937 &draw, uint32_t wordLinePages)
        : draw(draw), wordLinePages(wordLinePages)
    {}

    void enqueueSome(Channel &channel)
    {
        using Kind = Transaction::Kind;
        Transaction one;
        one.die = draw() % Dies;
        one.bytes = 4 + draw() % 3 * 8;
        uint32_t &written = pagesWritten[one.die];
        const uint32_t choice = draw() % 10;
        uint32_t planes = 1 + draw() % Planes;
        if (choice < 6) {
            one.priority = Transaction::Priority::Read;
            one.retry = choice == 0;
        } else if (choice < 9) {
            one.kind = Kind::Program;
            one.at = {0, 2 + written / Pages, written % Pages};
            written += wordLinePages;
            planes = Planes;
        } else {
            one.kind = Kind::Erase;
            one.at.block = 1;
        }
        for (; one.at.plane < planes; ++one.at.plane) {
            channel.enqueue(transactions.emplace_back(one));
        }
        channel.dispatch();
    }

  private:
    std::mt19937 &draw;
    uint32_t wordLinePages;
    std::array<uint32_t, Dies> pagesWritten{};
    std::deque<Transaction> transactions;
};

Outcome
play(unsigned seed, Logging logging)
{
    std::mt19937 draw(seed);
    std::mt19937 switches(seed + 1);
    const SettingTexts texts = roundSettings(draw);
    EventQueue events;
    SwitchedLog channelLog(events);
    SwitchedLog dieLog(events);
    std::deque<Die> dies;
    Channel channel{ChannelSettings(texts)};
    for (uint32_t i = 0; i < Dies; ++i) {
        channel.attach(i, dies.emplace_back(DieSettings(texts)));
        dies.back().setLog(&dieLog);
    }
    Sink sink;
    channel.setLog(&channelLog);
    channel.start(events, sink, 0, 1, Contents::Nothing, true);
    channelLog.on = logging == Logging::On;

    Outcome outcome;
    const auto takeReadings = [&] {
        Readings all;
        channel.readAll(all, "");
        for (const Reading &reading : all) {
            outcome.readings.push_back(reading.value);
        }
    };
    Workload workload(draw, dies.front().settings().wordLinePages());
    const uint32_t longestGap = 20 + draw() % 300;
    constexpr int Steps = 120;
    for (int step = 0; step < Steps; ++step) {
        // Input comes before the events of its instant, or after them.
        const Time when = events.now() + draw() % longestGap * Microsecond;
        if (draw() % 2) {
            events.advanceTo(when);
        } else {
            events.runThrough(when);
        }
        if (logging == Logging::Switched) {
            channelLog.on = step >= Steps / 2 || switches() % 2;
        }
        // By then the channel has long since seen the last switch.
        dieLog.on = step >= Steps * 3 / 4;
        if (draw() % 20 == 0) {
            takeReadings();
        } else {
            workload.enqueueSome(channel);
        }
    }
    while (events.step()) {
    }
    takeReadings();
    outcome.times = sink.times;
    outcome.lines = dieLog.lines;
    outcome.events = events.eventsRun();
    return outcome;
}

} // namespace

int
main()
{
    uint64_t eventsOff = 0;
    uint64_t eventsSwitched = 0;
    uint64_t eventsOn = 0;
    for (unsigned seed = 0; seed < 200; ++seed) {
        const Outcome off = play(seed, Logging::Off);
        const Outcome on = play(seed, Logging::On);
        const Outcome switched = play(seed, Logging::Switched);
        const auto fails = [seed](bool holds, const char *claim) {
            if (!holds) {
                std::cout << "seed " << seed << ": not so: " << claim << '\n';
            }
            return !holds;
        };
        if (fails(!on.times.empty() && !on.lines.empty(), "work was done") ||
            fails(off.times == on.times && switched.times == on.times,
                  "transactions take the same times") ||
            fails(off.readings == on.readings &&
                      switched.readings == on.readings,
                  "statistics are the same") ||
            fails(switched.lines == on.lines, "lines come at their times")) {
            return 1;
        }
        eventsOff += off.events;
        eventsSwitched += switched.events;
        eventsOn += on.events;
    }
    // In sum, since a bus that is never idle leaves no event to save.
    if (eventsOff >= eventsSwitched || eventsSwitched >= eventsOn) {
        std::cout
            << "the express path saved no events while the log was off\n";
        return 1;
    }
    std::cout << "agreed\n";
}
