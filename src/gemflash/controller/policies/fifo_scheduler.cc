#include "gemflash/controller/tenant_scheduler.hh"

namespace gemflash
{
namespace
{

/** Requests go in as they come, so a deeper queue gets a larger share. */
class FirstCome : public TenantScheduler
{
  public:
    bool holdsRequests() const override { return false; }
    void arrived(const Arrival &) override {}
    uint32_t next(Time, const DriveQueues &) override { return Wait; }
};

const bool Added = Registry<TenantScheduler>::add<FirstCome>("fifo");

} // namespace
} // namespace gemflash
