#pragma once

#include <array>
#include <deque>
#include <optional>

#include "gemflash/core/archive.hh"
#include "gemflash/core/event_queue.hh"
#include "gemflash/front/nvme/job.hh"

namespace gemflash::nvme
{

/** The SMART and error logs, and the events that announce them. */
class Health
{
  public:
    static constexpr uint32_t ErrorEntries = 64;
    static constexpr uint32_t MaxEventRequests = 4;
    /** In percent. Less spare than this is a critical warning. */
    static constexpr uint32_t SpareThreshold = 10;
    /** In kelvin. There is no thermal model, so the drive stays at 35 C. */
    static constexpr uint16_t Temperature = 308;
    static constexpr uint16_t WarningTemperature = 343;
    static constexpr uint16_t CriticalTemperature = 358;

    enum class Log : uint8_t
    {
        Errors = 1,
        Smart = 2,
        Firmware = 3,
        ChangedNamespaces = 4
    };

    enum class DoorbellError : uint8_t
    {
        NoSuchQueue,
        ImpossibleValue
    };

    explicit Health(const Subsystem &whole) : parts(whole) {}
    void attach(const EventQueue &events) { clock = &events; }

    void countRead(uint64_t sectors)
    {
        ++reads;
        sectorsRead += sectors;
    }
    void countWrite(uint64_t sectors)
    {
        ++writes;
        sectorsWritten += sectors;
    }
    void becomeBusy() { busySince = clock->now(); }
    void becomeIdle();
    void recordFailure(const Job &job);
    void recordDoorbell(DoorbellError error);
    /** Announces the critical warnings that are both new and enabled. */
    void reviewWarnings();

    Bytes errorLog() const;
    Bytes smartLog() const;

    /**
     * The result for an asynchronous event request, if an event waits. Its
     * type is then masked until the host reads the log; see acknowledge().
     */
    std::optional<uint32_t> takeEvent();
    void acknowledge(Log log);
    /** The logs outlive a reset; the events do not. */
    void resetEvents();
    void visit(Archive &archive);

  private:
    struct ErrorEntry
    {
        uint64_t count;
        uint16_t queue;
        uint16_t commandId;
        uint16_t status;
        uint16_t parameter;
        uint64_t block;
        uint32_t nsid;
        std::array<uint8_t, 36> reserved;

        void visit(Archive &archive)
        {
            archive(count, queue, commandId, status, parameter, block, nsid,
                    reserved);
        }
    };
    static_assert(sizeof(ErrorEntry) == 64);

    struct Event
    {
        std::optional<uint8_t> information;
        bool masked = false;

        void visit(Archive &archive)
        {
            visitOptional(archive, information);
            archive(masked);
        }
    };

    enum EventType : uint8_t
    {
        ErrorEvent,
        SmartEvent
    };

    void record(uint16_t queue, uint16_t commandId, uint16_t status,
                uint64_t block, uint32_t nsid);
    uint8_t criticalWarnings() const;

    const Subsystem &parts;
    const EventQueue *clock = nullptr;
    // These are not Counters, because resetting statistics must not reset
    // them.
    uint64_t reads = 0;
    uint64_t writes = 0;
    uint64_t sectorsRead = 0;
    uint64_t sectorsWritten = 0;
    uint64_t mediaErrors = 0;
    uint64_t errorCount = 0;
    Time busyTime = 0;
    Time busySince = Never;
    /** Newest first. */
    std::deque<ErrorEntry> errors;
    std::array<Event, 2> events;
    uint8_t announced = 0;
};

} // namespace gemflash::nvme
