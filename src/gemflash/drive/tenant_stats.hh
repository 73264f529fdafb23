#pragma once

#include "gemflash/controller/plan.hh"
#include "gemflash/drive/host_stats.hh"
#include "gemflash/media/data_owners.hh"

namespace gemflash
{

/**
 * Each tenant's requests, and what was programmed for its data. Until a second
 * tenant comes, the drive's own statistics serve, and this keeps nothing.
 */
class TenantStats
{
  public:
    TenantStats(const HostStats &drive, FlashPath &flash)
        : whole(drive), path(flash)
    {}

    void start(const ControllerPlan &started);

    void begin(const BlockCommand &command)
    {
        if (command.issuer.tenant != sole) {
            meet(command.issuer.tenant);
        }
        if (command.op != Op::Write) {
            return;
        }
        if (command.issuer.tenant == soleWriter) {
            written = {std::min(written[0], command.first.value),
                       std::max(written[1], command.first.value)};
        } else {
            noteWrite(command);
        }
    }

    void end(const Request &request, Time latency)
    {
        if (!rows.empty()) {
            count(request, latency);
        }
    }

    void reset();
    /** The table "tenants", if several have completed requests. */
    void readSeries(Readings &into) const;
    /** Who owns what data. Like all statistics, the counts are not kept. */
    void visit(Archive &archive);

  private:
    /** Later tenants have no latencies, which take 300 KiB each. */
    static constexpr uint32_t MostTimed = 128;

    struct Row
    {
        uint64_t completed = 0;
        /** Those of its requests that were for another tenant's dies. */
        uint64_t strays = 0;
        // Both for reads, and for writes.
        std::array<uint64_t, 2> bytes{};
        std::array<Histogram, 2> latencies = {};
    };

    void meet(uint16_t tenant);
    void noteWrite(const BlockCommand &command);
    void count(const Request &request, Time latency);

    const HostStats &whole;
    FlashPath &path;
    const ControllerPlan *plan = nullptr;
    /** The only tenant so far, and the only one that has written. */
    uint32_t sole = NoIndex;
    uint32_t soleWriter = NoIndex;
    /** The lowest and highest sector at which that one has begun a write. */
    std::array<uint64_t, 2> written{};
    /** By tenant; empty while there is only one. */
    std::vector<Row> rows;
    std::optional<DataOwners> owners;
};

} // namespace gemflash
