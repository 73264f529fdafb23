#include "gemflash/channel/scheduling_policy.hh"

namespace gemflash
{
namespace
{

class ReadFirst : public SchedulingPolicy, SettingGroup
{
  public:
    using SettingGroup::SettingGroup;

    bool readGoesFirst(const Transaction &read, const Transaction &other,
                       Time) const override
    {
        return read.queued < other.queued + lead;
    }

  private:
    GEMFLASH_SETTING(duration, lead, "channel.read_first.lead", "100ms",
                     "1ns..1000s",
                     "A read passes only writes queued less than this before "
                     "it, so that none starves")
};

const bool Added = Registry<SchedulingPolicy>::add<ReadFirst>("read-first");

} // namespace
} // namespace gemflash
