#pragma once

#include "gemflash/controller/plan.hh"
#include "gemflash/controller/tenant_scheduler.hh"

namespace gemflash
{

/** The requests that a scheduler holds. It checks each of its choices. */
class TenantQueues : private DriveQueues
{
  public:
    explicit TenantQueues(const ControllerSettings &settings)
        : policy("controller.scheduler", settings.scheduler, settings.texts()),
          holds(policy.ask<&TenantScheduler::holdsRequests>())
    {}

    /** If not, requests need not come here. */
    bool enabled() const { return holds; }
    /** At most `slots` requests may be in the drive. */
    void start(const Geometry &geometry, FlashPath &flash, Controller &behind,
               uint32_t slots);

    void add(const Request &request, Time now);
    /** The next request to go into the drive, or null. */
    Request *take(Time now);
    void completed(const Request &request, Time now);
    size_t waiting() const { return held; }

    void showStats(StatGroup &group) const
    {
        policy.showStats(group, "scheduler");
    }
    /** Only with no request outstanding. */
    void visit(Archive &archive) { policy.visitState(archive); }

  private:
    struct Entry
    {
        Arrival arrival;
        bool waits = false;
    };

    uint32_t load(uint32_t die) const override;
    bool writesWait() const override { return controller->writesWait(); }

    Chosen<TenantScheduler> policy;
    bool holds;
    const FlashPath *path = nullptr;
    Controller *controller = nullptr;
    /** By request id. */
    std::vector<Entry> entries;
    uint32_t held = 0;
    uint32_t inside = 0;
    uint32_t mostInside = 0;
};

} // namespace gemflash
