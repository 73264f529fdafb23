#include "gemflash/ftl/separation_policy.hh"

namespace gemflash
{
namespace
{

/**
 * Data heats up when it is rewritten young, and cools as it survives
 * collections, after Chiang et al.'s dynamic data clustering (1999).
 */
class HotCold : public SeparationPolicy, SettingGroup
{
  public:
    using SettingGroup::SettingGroup;

    uint32_t hostStreams() const override { return 2; }
    uint32_t movingStreams() const override { return 2; }
    void start(uint64_t units) override { youngFor = young * double(units); }

    uint32_t choose(const Placing &data) override
    {
        const bool isYoung = double(data.age) < youngFor;
        if (data.moving) {
            return data.stream == Hot || (data.stream == Warm && isYoung)
                       ? Warm
                       : Cold;
        }
        const bool hot = data.stream == Hot || data.stream == Warm ||
                         (data.stream == New && isYoung);
        hotUnits += hot;
        return hot ? Hot : New;
    }

    /**
     * Room gained times age. Hot groups empty fast, so they are left to, which
     * gives them more of the spare (Desnoyers, SYSTOR 2012).
     */
    double ripeness(uint32_t /*stream*/, const Candidate &group) override
    {
        return double(group.age + 1) * (group.capacity - group.valid) /
               (group.valid + 1);
    }

  private:
    enum Stream : uint8_t
    {
        New,
        Hot,
        Warm,
        Cold
    };

    GEMFLASH_SETTING(real, young, "ftl.hot_cold.young", "0.3", "0..1000",
                     "Data is young until this share of the capacity has "
                     "been written since it was programmed")

    Counter hotUnits{&stats, "hot_units", "Units of the host taken for hot"};

    double youngFor = 0;
};

const bool Added = Registry<SeparationPolicy>::add<HotCold>("hot-cold");

} // namespace
} // namespace gemflash
