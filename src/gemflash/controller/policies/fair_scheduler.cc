#include <algorithm>

#include "gemflash/controller/tenant_scheduler.hh"

namespace gemflash
{
namespace
{

/**
 * Start-time fair queueing by bytes (Jin et al., SIGMETRICS 2004). The tenant
 * that has had the least goes straight in. One that is ahead may use only what
 * would otherwise lie idle.
 */
class Fair : public TenantScheduler, SettingGroup
{
  public:
    using SettingGroup::SettingGroup;

    void arrived(const Arrival &request) override
    {
        tenants.resize(std::max<size_t>(tenants.size(), request.tenant + 1));
        Tenant &tenant = tenants[request.tenant];
        tenant.served =
            std::max(tenant.served + MostCredit, lead) - MostCredit;
        tenant.waiting.push_back(request);
        ++tenant.outstanding;
    }

    uint32_t next(Time now, const DriveQueues &drive) override
    {
        inDie.resize(drive.dies);
        loads.resize(drive.dies);
        pageBytes = drive.pageBytes;
        uint64_t least = Never;
        for (const Tenant &tenant : tenants) {
            if (tenant.outstanding > 0 || now < tenant.activeUntil) {
                least = std::min(least, tenant.served);
            }
        }
        Tenant *best = nullptr;
        Queue::iterator chosen;
        for (Tenant &tenant : tenants) {
            if (best && best->served <= tenant.served) {
                continue;
            }
            const auto found =
                bestOf(tenant.waiting,
                       tenant.served == least || pagesInside == 0, now, drive);
            if (found != tenant.waiting.end()) {
                best = &tenant;
                chosen = found;
            }
        }
        if (!best) {
            return Wait;
        }
        const Arrival request = *chosen;
        best->waiting.erase(chosen);
        extraRequests += best->served > least;
        best->served += bytesOf(request);
        lead = std::max(lead, best->served);
        count(request, 1);
        return request.id;
    }

    void completed(const Arrival &request, Time now) override
    {
        --tenants[request.tenant].outstanding;
        tenants[request.tenant].activeUntil = now + Grace;
        count(request, -1);
    }

    void visit(Archive &archive) override { archive(tenants, lead); }

  private:
    using Queue = std::deque<Arrival>;

    /** A tenant that has used little is owed no more than this. */
    static constexpr uint64_t MostCredit = 16 << 20;
    /** A tenant keeps its place while it thinks about its next request. */
    static constexpr Time Grace = 2 * Millisecond;
    /** A request that is older is passed over no more. */
    static constexpr Time Patience = 100 * Millisecond;

    struct Tenant
    {
        uint64_t served = 0;
        Time activeUntil = 0;
        uint32_t outstanding = 0;
        Queue waiting;

        void visit(Archive &archive) { archive(served, activeUntil); }
    };

    /** A trim or a flush moves nothing, and counts as a small request. */
    static uint64_t bytesOf(const Arrival &request)
    {
        return request.op <= Op::Write ? request.bytes + !request.bytes : 4096;
    }

    void count(const Arrival &request, int sign)
    {
        pagesInside += sign * int64_t(divideUp(bytesOf(request), pageBytes));
        if (request.die != NoIndex) {
            inDie[request.die] += sign;
        }
    }

    /** The oldest for the least busy die; none, if it may not go yet. */
    Queue::iterator bestOf(Queue &queue, bool isOwed, Time now,
                           const DriveQueues &drive)
    {
        if (queue.empty()) {
            return queue.end();
        }
        const double enough =
            depth * (queue.front().op == Op::Read ? drive.readsAtOnce
                                                  : drive.programsAtOnce);
        const double idle = enough / drive.dies;
        if (!isOwed && double(pagesInside) >= enough) {
            return queue.end();
        }
        if (isOwed && now > queue.front().arrived + Patience) {
            return queue.begin();
        }
        double sum = 0;
        for (uint32_t die = 0; die < drive.dies; ++die) {
            // What has just been let in has not reached its die.
            sum += loads[die] = std::max(inDie[die], drive.load(die));
        }
        // A write may go to any die.
        const double forOthers = drive.writesWait() ? idle : sum / drive.dies;
        const auto loadOf = [&](const Arrival &one) {
            return one.die == NoIndex ? forOthers : loads[one.die];
        };
        const double floor =
            std::min(forOthers, *std::min_element(loads.begin(), loads.end()));
        auto best = queue.begin();
        for (auto one = best; one != queue.end() && loadOf(*best) > floor &&
                              !(isOwed && best->die == NoIndex);
             ++one) {
            best = loadOf(*one) < loadOf(*best) ? one : best;
        }
        return isOwed || loadOf(*best) < idle ? best : queue.end();
    }

    GEMFLASH_SETTING(real, depth, "controller.fair.depth", "1.5", "0..1000",
                     "A tenant that is ahead may fill the drive to this many "
                     "times what its flash can do at once; with 0, shares are "
                     "equal at any cost")

    Counter extraRequests{&stats, "extra_requests",
                          "Requests let in while their tenant was ahead"};

    std::vector<Tenant> tenants;
    /** The most that any has been served. */
    uint64_t lead = 0;
    // What has been let in, and has not completed.
    std::vector<uint32_t> inDie;
    int64_t pagesInside = 0;
    uint32_t pageBytes = 1;
    /** By die, as bestOf() last found them. */
    std::vector<double> loads;
};

const bool Added = Registry<TenantScheduler>::add<Fair>("fair");

} // namespace
} // namespace gemflash
