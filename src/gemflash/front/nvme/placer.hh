#pragma once

#include <deque>
#include <optional>

#include "gemflash/front/nvme/job.hh"

namespace gemflash::nvme
{

/**
 * The host's side of Flexible Data Placement: its identifiers, features, logs
 * and events. Every namespace has every handle, under the same number.
 */
class Placer
{
  public:
    /** The one that all the namespaces lie in. */
    static constexpr uint32_t EnduranceGroup = 1;

    enum class Event : uint8_t
    {
        UnitNotFilled = 0,
        InvalidIdentifier = 3
    };

    explicit Placer(Subsystem &whole) : parts(whole) {}

    /** As an Issuer has it; none if there is no such handle or group. */
    std::optional<uint16_t> placementOf(uint16_t identifier) const;
    uint16_t identifierOf(uint32_t handle, uint32_t group) const;
    /** What a write's directive asks. It notes an invalid identifier. */
    uint16_t placementFor(const Command &write);
    void note(Event event, uint16_t identifier, uint32_t nsid);

    bool hasLog(uint32_t id) const;
    Status readLog(const Command &command, Bytes &log) const;

    bool hasFeature(const Command &command) const;
    /** The bytes that Get Features or Set Features moves. */
    uint32_t featureBytes(const Command &command) const;
    Status getFeature(Job &job) const;
    Status setFeature(const Job &job);

    void visit(Archive &archive) { archive(enabled, events); }

  private:
    struct Noted
    {
        void visit(Archive &archive) { archive(event, identifier, nsid); }

        Event event;
        uint16_t identifier;
        uint32_t nsid;
    };

    /** RGIF: the top bits of an identifier that name its reclaim group. */
    uint32_t groupBits() const;
    Status checkEventFeature(const Command &command) const;
    Bytes configurationLog() const;
    Bytes eventLog(bool ofHost) const;

    Subsystem &parts;
    /** By handle, a bit for each kind of event that is logged. */
    std::array<uint8_t, 128> enabled{};
    /** Oldest first. */
    std::deque<Noted> events;
};

} // namespace gemflash::nvme
