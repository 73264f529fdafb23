// Holds Agenda and Alarms against plain ways, and Divisor against division.

#include <cstdio>
#include <set>

#include "gemflash/core/agenda.hh"
#include "gemflash/core/alarms.hh"
#include "gemflash/core/divisor.hh"
#include "gemflash/core/random.hh"

using namespace gemflash;

namespace
{

bool
agendaAgrees(uint64_t seed)
{
    Random random(seed, Purpose::Workload);
    // From all at one instant to far beyond the wheel, and from few to many.
    const Time horizon = Time(1) << random.below(36);
    const size_t most = size_t(1) << random.below(13);
    Agenda agenda;
    std::multiset<std::pair<Time, uint64_t>> expected;
    Time now = 0;
    for (int step = 0; step < 20000; ++step) {
        if (random.below(2 * most) >= expected.size()) {
            const Agenda::Event event{now + random.below(horizon),
                                      random.below(100)};
            agenda.push(now, event);
            expected.emplace(event.time, event.key);
            continue;
        }
        now = agenda.nextTime();
        const Agenda::Event event = agenda.pop();
        if (event.time != now ||
            std::pair(event.time, event.key) != *expected.begin()) {
            return false;
        }
        expected.erase(expected.begin());
        if (agenda.empty() != expected.empty()) {
            return false;
        }
    }
    return true;
}

bool
alarmsAgree(uint64_t seed)
{
    Random random(seed, Purpose::Workload);
    // From all at one instant to half an hour apart.
    const Time horizon = Time(1) << random.below(52);
    const size_t most = 1 + random.below(40);
    Alarms alarms;
    std::vector<Time> expected;
    Time now = 0;
    const auto set = [&](uint32_t number, Time when) {
        expected[number] = when;
        alarms.set(number, alarms.holds(when)
                               ? when
                               : alarms.reachFor(now, when, Never - 1));
    };
    for (int step = 0; step < 4000; ++step) {
        if (expected.empty() || (expected.size() < most && step % 20 == 0)) {
            if (alarms.add() != expected.size()) {
                return false;
            }
            expected.push_back(Never);
        }
        set(random.below(expected.size()),
            random.below(4) ? now + random.below(horizon) : Never);
        const auto first = std::min_element(expected.begin(), expected.end());
        // One that is far ahead rings early, and is set again.
        while (alarms.firstTime() <
               expected[alarms.firstNumber() % expected.size()]) {
            now = alarms.firstTime();
            set(alarms.firstNumber(), expected[alarms.firstNumber()]);
        }
        if (alarms.firstTime() != *first ||
            (*first != Never &&
             alarms.firstNumber() != first - expected.begin())) {
            return false;
        }
        now = *first == Never ? now : *first;
    }
    return true;
}

bool
divisorAgrees(uint64_t seed)
{
    Random random(seed, Purpose::Workload);
    const uint32_t by = std::max<uint32_t>(1, random() >> (32 + seed % 32));
    const Divisor divisor(by);
    const uint64_t any = random() >> (1 + random.below(63));
    const uint64_t multiple = std::max<uint64_t>(1, any / by) * by;
    for (const uint64_t count : {any, multiple, multiple - 1, Never / 2}) {
        if (count / divisor != count / by || count % divisor != count % by) {
            return false;
        }
        for (const uint32_t narrow :
             {uint32_t(count), NoIndex / by * by - 1}) {
            if (narrow / divisor != narrow / by) {
                return false;
            }
        }
    }
    return true;
}

} // namespace

int
main()
{
    for (uint64_t seed = 0; seed < 200000; ++seed) {
        if (!divisorAgrees(seed) ||
            (seed < 200 && !(agendaAgrees(seed) && alarmsAgree(seed)))) {
            std::printf("seed %lu disagrees\n", seed);
            return 0;
        }
    }
    std::puts("agreed");
}
