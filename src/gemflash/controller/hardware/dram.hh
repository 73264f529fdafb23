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
 * The controller's DRAM: DDR2 to DDR4, with an open-page policy. Data moves in
 * the order of the requests, while other banks open and close their rows.
 */
class Dram : public Memory
{
  public:
    /** Throws InputError for settings that contradict each other. */
    explicit Dram(const ControllerSettings &given);

    Time access(Time now, const MemoryAccess &access) override;
    void resetStats();
    /**
     * If the buffers, banks or tREFI have changed, loading restores nothing.
     */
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
        /**
         * When its open row can be used. With none open, when one may open.
         */
        Time readyAt = 0;
        /** The earliest precharge of its open row, or 0 if none is open. */
        Time mayCloseAt = 0;

        void visit(Archive &archive) { archive(row, readyAt, mayCloseAt); }
    };

    /** One DRAM with its own bus, as dram.buffers counts them. */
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
