#pragma once

#include <array>

#include "gemflash/front/nvme/arbiter.hh"
#include "gemflash/front/nvme/interrupts.hh"
#include "gemflash/front/nvme/job.hh"

namespace gemflash::nvme
{

/** What Get Features and Set Features see. A reset restores the defaults. */
class Features
{
  public:
    /** An interrupt waits for this many entries, but no longer than this. */
    struct Aggregation
    {
        uint32_t threshold;
        Time delay;
    };

    explicit Features(Subsystem &whole) : parts(whole) { reset(); }

    void reset();
    /** Sets the bytes that Get Features returns. */
    Status checkGet(Job &job) const;
    Status get(Job &job);
    Status set(Job &job);

    ArbitrationRules arbitration(bool weighted) const;
    Aggregation aggregation(uint16_t vector) const;
    bool writeCacheEnabled() const;
    bool outsideThresholds(uint16_t kelvin) const;
    uint8_t enabledWarnings() const;

    void visit(Archive &archive)
    {
        archive(values, underTemperature);
        visitBits(archive, uncoalesced);
        if (archive.version() >= 2) {
            archive(hostMemory);
        }
    }

  private:
    enum Id : uint8_t
    {
        Arbitration = 1,
        PowerManagement = 2,
        TemperatureThreshold = 4,
        ErrorRecovery = 5,
        WriteCache = 6,
        QueueCount = 7,
        Coalescing = 8,
        VectorConfiguration = 9,
        WriteAtomicity = 10,
        EventConfiguration = 11,
        HostMemoryBuffer = 13
    };

    struct Rule
    {
        Id id;
        uint32_t initial;
        uint32_t changeable;
        /** Bits that ask for what Identify does not offer. */
        uint32_t invalid;
    };

    static const std::array<Rule, 10> Rules;

    /** Null if the command names a feature, sensor or vector not offered. */
    const Rule *ruleFor(const Command &command) const;
    uint32_t &valueFor(const Command &command);
    Status setQueueCount(Job &job) const;
    bool namesHostMemory(const Command &command) const;
    Status setHostMemory(const Command &command);
    Status setVector(uint32_t wanted);

    Subsystem &parts;
    std::array<uint32_t, EventConfiguration + 1> values{};
    uint32_t underTemperature = 0;
    Interrupts::Vectors uncoalesced;
    /**
     * The buffer's pages, the two halves of its list's address, and that
     * list's length. All are 0 while it is disabled.
     */
    std::array<uint32_t, 4> hostMemory{};
};

} // namespace gemflash::nvme
