#pragma once

#include "gemflash/controller/hardware/memory.hh"
#include "gemflash/controller/settings.hh"
#include "gemflash/core/archive.hh"
#include "gemflash/core/divisor.hh"
#include "gemflash/core/rate.hh"
#include "gemflash/core/stats.hh"

namespace gemflash
{

/**
 * DDR2 to DDR4 with an open-page policy. Data moves in the order asked for,
 * while other banks open and close their rows.
 */
class Dram : public Memory
{
  public:
    /** Throws InputError for settings that contradict each other. */
    explicit Dram(const ControllerSettings &given);

    Time access(Time now, const MemoryAccess &access) override;
    void resetStats();
    /** A DRAM of another shape starts with its rows closed. */
    void visit(Archive &archive);

    struct Stats : StatGroup
    {
        Counter rowHits{this, "row_hits", "Accesses to a row that was open"};
        Counter rowMisses{this, "row_misses", "Those that opened their row"};
    } stats;

  private:
    static constexpr uint64_t NoRow = ~uint64_t(0);

    struct Bank
    {
        uint64_t row = NoRow;
        /** When its row is open or, with none, when one may be opened. */
        Time readyAt = 0;
        /** 0 with no row. */
        Time mayCloseAt = 0;

        void visit(Archive &archive) { archive(row, readyAt, mayCloseAt); }
    };

    struct Buffer
    {
        std::vector<Bank> banks;
        Time busFreeAt = 0;
        Time mayReadAt = 0;
        Time refreshDue = 0;
        /** Time in which some access was waiting or moving. */
        Time busy = 0;
    };

    Time accessRow(Time now, uint64_t row, uint64_t bytes, bool write);
    void refresh(Buffer &buffer, Time now) const;

    const ControllerSettings &settings;
    Rate rate;
    Divisor rowBytes;
    Divisor bufferCount;
    Divisor bankCount;
    Divisor burstBytes;
    uint32_t burstLength = 0;
    Time tCL = 0, tRCD = 0, tRP = 0, tRAS = 0, tWR = 0, tWTR = 0, tRFC = 0;
    std::vector<Buffer> buffers;
};

} // namespace gemflash
