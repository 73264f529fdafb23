#include "gemflash/gem5/parts/tester.hh"

#include "base/output.hh"
#include "gemflash/gem5/parts/channel.hh"
#include "gemflash/gem5/release.hh"

namespace gem5
{

FlashTester::FlashTester(const Params &p)
    : SimObject(p), channelPort(name() + ".channel_port")
{}

Port &
FlashTester::getPort(const std::string &port, PortID index)
{
    return port == "channel_port" ? channelPort
                                  : SimObject::getPort(port, index);
}

void
FlashTester::init()
{
    const Params &p = params();
    gemflash::Channel &channel = channelPort.part().assemble();
    timeline().enter(*this, [&](gemflash::EventQueue &events) {
        bench.emplace(channel, events, p.seed, p.keep_data,
                      p.bus_trace.empty() ? "" : simout.resolve(p.bus_trace));
        bench->whenIdle = [this] {
            flash::leaveSimulation(name() + " is idle");
        };
    });
}

std::string
FlashTester::post(const std::string &verb,
                  const gemflash::Bench::Numbers &numbers,
                  const std::string &data)
{
    std::string problem;
    timeline().enter(*this, [&](gemflash::EventQueue &) {
        try {
            bench->post(verb, numbers, data);
        } catch (const gemflash::InputError &error) {
            problem = error.what();
        }
    });
    return problem;
}

void
FlashTester::release(bool drain)
{
    timeline().enter(*this,
                     [&](gemflash::EventQueue &) { bench->release(drain); });
}

std::vector<gemflash::Bench::Row>
FlashTester::collect()
{
    return flash::guarded(*this, [this] { return bench->collect(); });
}

flash::NamedValues
FlashTester::readings()
{
    flash::NamedValues values;
    timeline().enter(*this, [&](gemflash::EventQueue &) {
        values = flash::namedValues(bench->readings());
    });
    return values;
}

void
FlashTester::resetStats()
{
    timeline().enter(*this,
                     [this](gemflash::EventQueue &) { bench->resetStats(); });
    SimObject::resetStats();
}

void
FlashTester::serialize(CheckpointOut &) const
{
    fatal("%s: a FlashTester cannot be saved in a checkpoint; run its steps "
          "again instead",
          name());
}

} // namespace gem5
