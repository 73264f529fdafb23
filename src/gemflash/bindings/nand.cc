#include "gemflash/bindings/module.hh"
#include "gemflash/channel/bench/bench.hh"

namespace gemflash
{
namespace
{

/** A bench with a channel, dies and an event queue of its own. */
class OwnBench
{
  public:
    OwnBench(const SettingTexts &texts, uint64_t seed, bool keepData,
             const std::string &traceFile)
        : channel(ChannelSettings(texts)),
          bench(wired(DieSettings(texts)), events, seed, keepData, traceFile)
    {}

    void advance(bool drain)
    {
        constexpr uint32_t EventsPerCheck = 1 << 16;
        bench.release(drain);
        for (uint32_t count = 1; !bench.idle(); ++count) {
            if (!events.step()) {
                throw RunError("the channel has stalled");
            }
            if (count % EventsPerCheck == 0 && PyErr_CheckSignals() != 0) {
                throw py::error_already_set();
            }
        }
    }

    EventQueue events;
    std::deque<Die> dies;
    Channel channel;
    Bench bench;

  private:
    Channel &wired(const DieSettings &die)
    {
        for (uint32_t i = 0; i < channel.dieCount(); ++i) {
            channel.attach(i, dies.emplace_back(die));
        }
        return channel;
    }
};

void
bindNand(py::module_ &module)
{
    py::class_<OwnBench>(module, "Bench")
        .def(py::init<const SettingTexts &, uint64_t, bool,
                      const std::string &>())
        .def("post",
             [](OwnBench &own, const std::string &verb,
                const Bench::Numbers &numbers, const std::string &data) {
                 own.bench.post(verb, numbers, data);
             })
        .def("advance", &OwnBench::advance)
        .def("collect", [](OwnBench &own) { return own.bench.collect(); })
        .def("time", [](OwnBench &own) { return own.bench.time(); })
        .def("geometry", [](OwnBench &own) { return own.bench.geometry(); })
        .def("reset_stats", [](OwnBench &own) { own.bench.resetStats(); })
        .def("readings",
             [](OwnBench &own) { return toDict(own.bench.readings()); });
}

const bool Added = addBindings(bindNand);

} // namespace
} // namespace gemflash
