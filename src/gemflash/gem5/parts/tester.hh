#pragma once

#include "gemflash/channel/bench/bench.hh"
#include "gemflash/gem5/ports.hh"
#include "gemflash/gem5/timeline.hh"
#include "params/FlashTester.hh"

namespace gem5
{

class FlashChannel;

/** Lets a script drive one channel and its dies, with no controller. */
class FlashTester : public SimObject
{
  public:
    PARAMS(FlashTester);
    explicit FlashTester(const Params &p);

    // These forward to the Bench. m5.simulate() returns once it is idle.
    /** Returns an error message for Python to raise, or an empty string. */
    std::string post(const std::string &verb,
                     const gemflash::Bench::Numbers &numbers,
                     const std::string &data);
    void release(bool drain);
    bool idle() const { return bench->idle(); }
    std::vector<gemflash::Bench::Row> collect();
    std::map<std::string, uint64_t> geometry() const
    {
        return bench->geometry();
    }
    flash::NamedValues readings();

    Port &getPort(const std::string &port, PortID index) override;
    void init() override;
    void resetStats() override;
    void serialize(CheckpointOut &cp) const override;

  private:
    FlashTimeline &timeline() const { return *params().timeline; }

    flash::UsingPort<FlashChannel> channelPort;
    std::optional<gemflash::Bench> bench;
};

} // namespace gem5
