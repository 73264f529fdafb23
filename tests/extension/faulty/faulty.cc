// A policy of each kind that does wrong, in the way that faulty.how says.

#include "gemflash/cache/eviction_policy.hh"
#include "gemflash/channel/scheduling_policy.hh"
#include "gemflash/controller/retry_policy.hh"
#include "gemflash/controller/tenant_scheduler.hh"
#include "gemflash/ftl/allocation_policy.hh"
#include "gemflash/ftl/pacing_policy.hh"
#include "gemflash/ftl/separation_policy.hh"

namespace gemflash
{
namespace
{

class Fault : SettingGroup
{
  public:
    explicit Fault(const SettingTexts &texts) : SettingGroup(texts) {}

  protected:
    uint32_t choice() const
    {
        if (how == "throws") {
            throw std::logic_error("out of ideas");
        }
        if (how == "throws a number") {
            throw 7;
        }
        return how == "waits" ? NoIndex : 9999;
    }

  private:
    GEMFLASH_SETTING(words, how, "faulty.how", "chooses", "", "Its fault")
};

struct Victim : VictimPolicy, Fault
{
    using Fault::Fault;
    size_t choose(const Candidates &) override { return choice(); }
};

struct Allocation : AllocationPolicy, Fault
{
    using Fault::Fault;
    uint32_t choose(const Destinations &) override { return choice(); }
};

struct Separation : SeparationPolicy, Fault
{
    using Fault::Fault;
    uint32_t hostStreams() const override { return 2; }
    uint32_t choose(const Placing &) override { return choice(); }
};

struct Pacing : PacingPolicy, Fault
{
    using Fault::Fault;
    Time admit(Time, uint64_t, const Pressure &) override
    {
        return 10 * Second * choice();
    }
};

struct Eviction : EvictionPolicy, Fault
{
    using Fault::Fault;
    void admitted(uint32_t, uint64_t, bool) override {}
    void hit(uint32_t, bool) override {}
    void removed(uint32_t) override {}
    uint32_t choose() override { return choice(); }
};

struct Scheduler : TenantScheduler, Fault
{
    using Fault::Fault;
    void arrived(const Arrival &) override {}
    uint32_t next(Time, const DriveQueues &) override { return choice(); }
};

struct Retry : RetryPolicy, Fault
{
    using Fault::Fault;
    uint32_t nextLevel(const ReadAttempt &) override { return choice(); }
};

struct Order : SchedulingPolicy, Fault
{
    using Fault::Fault;
    bool readGoesFirst(const Transaction &, const Transaction &,
                       Time) const override
    {
        return choice() > 0;
    }
};

struct Miscounted : VictimPolicy
{
    size_t choose(const Candidates &) override { return 0; }
    Counter spaced{&stats, "two words", "No name for a statistic"};
};

const bool Added = Registry<VictimPolicy>::add<Victim>("bad") &&
                   Registry<VictimPolicy>::add<Miscounted>("miscounted") &&
                   Registry<AllocationPolicy>::add<Allocation>("bad") &&
                   Registry<SeparationPolicy>::add<Separation>("bad") &&
                   Registry<PacingPolicy>::add<Pacing>("bad") &&
                   Registry<EvictionPolicy>::add<Eviction>("bad") &&
                   Registry<TenantScheduler>::add<Scheduler>("bad") &&
                   Registry<RetryPolicy>::add<Retry>("bad") &&
                   Registry<SchedulingPolicy>::add<Order>("bad");

} // namespace
} // namespace gemflash
