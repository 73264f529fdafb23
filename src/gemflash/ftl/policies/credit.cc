#include <algorithm>
#include <cmath>

#include "gemflash/ftl/pacing_policy.hh"

namespace gemflash
{

namespace
{

/**
 * The host earns room as collection moves through its victim, in the victim's
 * ratio of dead to valid units, and spends it evenly. The level of free space
 * corrects that rate to whatever the flash really achieves.
 */
class Credit : public PacingPolicy, SettingGroup
{
  public:
    using SettingGroup::SettingGroup;

    Time admit(Time now, uint64_t units, const Pressure &drive) override
    {
        // With little to collect, it is the buffer that shows flash's limit.
        const bool backedUp =
            drive.backlog > EasyBacklog && drive.shortfall > -drive.margin;
        if (drive.shortfall <= 0 && !backedUp) {
            return now;
        }
        const Time start =
            period > 0 ? now - now % period : now - std::min(now, Burst);
        spentUntil = std::max(spentUntil, start) +
                     Time(std::min(timePerUnit(drive) * double(units), 1e16));
        return period > 0 ? spentUntil - spentUntil % period : spentUntil;
    }

    void visit(Archive &archive) override { archive(spentUntil); }

  private:
    /** Unspent credit keeps this long, so that a light load never waits. */
    static constexpr Time Burst = 1000 * Microsecond;
    /** Long enough to ride over an erase, during which nothing is earned. */
    static constexpr double Response = 150e3 * Microsecond;
    /** The host is slowed by at most e to this power, a factor of 20. */
    static constexpr double MostCorrection = 3;
    /** A fuller buffer slows the host, so that it has room for an erase. */
    static constexpr double EasyBacklog = 0.3;
    /** A victim that gains less is left to the reserve, not to pacing. */
    static constexpr double LeastGain = 1.0 / 256;

    static double timePerUnit(const Pressure &drive)
    {
        const double earned = drive.slotTime / std::max(drive.gain, LeastGain);
        const double band = std::min(drive.margin / MostCorrection,
                                     Response / earned / drive.domains);
        return earned *
               std::exp(std::clamp(std::max(drive.shortfall / band,
                                            drive.backlog - EasyBacklog),
                                   0.0, MostCorrection));
    }

    GEMFLASH_SETTING(duration, period, "ftl.credit.period", "0", "0..1s",
                     "Firmware hands out credit once in this long, so writes "
                     "go in bursts; with 0 they are spaced evenly")

    Time spentUntil = 0;
};

const bool CreditAdded = Registry<PacingPolicy>::add<Credit>("credit");

} // namespace
} // namespace gemflash
