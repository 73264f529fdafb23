#include "gemflash/front/nvme/registers.hh"

#include "gemflash/front/nvme/subsystem.hh"

namespace gemflash::nvme
{

namespace
{

enum Offset : uint32_t
{
    CAP = 0x00,
    VS = 0x08,
    INTMS = 0x0C,
    INTMC = 0x10,
    CC = 0x14,
    CSTS = 0x1C,
    AQA = 0x24,
    AfterACQ = 0x38,
    Doorbells = 0x1000
};

} // namespace

uint32_t
Registers::read(uint32_t offset) const
{
    if (offset >= Interrupts::TableStart) {
        return parts.interrupts.readMsix(offset);
    }
    switch (offset) {
        case CAP:
            return uint32_t(capabilities());
        case CAP + 4:
            return capabilities() >> 32;
        case VS:
            return Version;
        case INTMS:
        case INTMC:
            return parts.interrupts.pinMask();
        case CC:
            return configuration;
        case CSTS:
            return status();
        default:
            return offset >= AQA && offset < AfterACQ
                       ? admin[(offset - AQA) / 4]
                       : 0;
    }
}

void
Registers::write(uint32_t offset, uint32_t value)
{
    GEMFLASH_LOG(parts.log, "register 0x%x = 0x%x", offset, value);
    if (const char *mistake = tryWrite(offset, value)) {
        parts.warn(format("ignored a write of 0x%x to register 0x%x: %s",
                          value, offset, mistake));
    }
}

const char *
Registers::tryWrite(uint32_t offset, uint32_t value)
{
    constexpr const char *ReadOnly = "it is read-only or reserved";
    Interrupts &interrupts = parts.interrupts;
    if (offset >= Interrupts::TableStart) {
        return interrupts.writeMsix(offset, value) ? nullptr : ReadOnly;
    }
    if (offset >= Doorbells) {
        return ring((offset - Doorbells) / 4, bits(value, 15, 0));
    }
    if (offset >= AQA && offset < AfterACQ) {
        return writeAdminQueue(offset, value);
    }
    switch (offset) {
        case INTMS:
        case INTMC:
            if (interrupts.msixEnabled()) {
                return "MSI-X has its own masks";
            }
            interrupts.setPinMask(offset == INTMS
                                      ? interrupts.pinMask() | value
                                      : interrupts.pinMask() & ~value);
            return nullptr;
        case CC:
            configure(value);
            return nullptr;
        case CSTS:
            // Writing 1 clears NSSRO, which is never set.
            return (value & ~0x10U) == 0 ? nullptr : ReadOnly;
        default:
            return ReadOnly;
    }
}

const char *
Registers::writeAdminQueue(uint32_t offset, uint32_t value)
{
    constexpr uint32_t Writable[] = {0x0FFF0FFF, ~0xFFFU, ~0U, ~0xFFFU, ~0U};
    const uint32_t word = (offset - AQA) / 4;
    if (bit(configuration, 0)) {
        return "the admin queues cannot change while CC.EN is set";
    }
    if ((value & ~Writable[word]) != 0) {
        parts.warn(format(
            "dropped the reserved bits of 0x%x, written to register 0x%x",
            value, offset));
    }
    admin[word] = value & Writable[word];
    return nullptr;
}

const char *
Registers::ring(uint32_t doorbell, uint32_t value)
{
    ++parts.stats.doorbells;
    if (state != State::Ready) {
        return "the controller is not ready";
    }
    if (!parts.queues.hasDoorbell(doorbell)) {
        parts.health.recordDoorbell(Health::DoorbellError::NoSuchQueue);
        return "that doorbell's queue does not exist";
    }
    if (!parts.queues.ring(doorbell, value)) {
        parts.health.recordDoorbell(Health::DoorbellError::ImpossibleValue);
        return "that doorbell cannot move there";
    }
    return nullptr;
}

uint64_t
Registers::capabilities() const
{
    return (parts.settings.queue_entries - 1) // MQES
           | 1U << 16                         // CQR: contiguous queues
           | 1U << 17                         // AMS: weighted round robin
           | 120U << 24                       // TO: 60 s
           | uint64_t(1) << 37                // CSS: the NVM command set
           |
           uint64_t(parts.medium.drive().zones() != nullptr) << 43; // and more
}

uint32_t
Registers::status() const
{
    const bool ready = state == State::Ready || state == State::Resetting;
    const uint32_t progress =
        shutdown == Shutdown::Complete ? 2 : shutdown != Shutdown::None;
    return uint32_t(ready) | (state == State::Failed) << 1 | progress << 2;
}

void
Registers::configure(uint32_t value)
{
    constexpr uint32_t FixedWhileEnabled = 0x3FF0;
    const bool wasEnabled = bit(configuration, 0);
    if (wasEnabled && bit(value, 0) &&
        ((value ^ configuration) & FixedWhileEnabled) != 0) {
        parts.warn("CC.CSS, CC.MPS and CC.AMS cannot change while CC.EN is "
                   "set");
        value =
            (value & ~FixedWhileEnabled) | (configuration & FixedWhileEnabled);
    }
    configuration = value & 0x00FFFFF1;
    if (wasEnabled && !bit(value, 0)) {
        reset();
    } else if (!wasEnabled && bit(value, 0)) {
        if (state == State::Resetting) {
            parts.warn("CC.EN was set before CSTS.RDY had cleared");
        } else {
            enable();
        }
    }
    if (bits(value, 15, 14) != 0 && shutdown == Shutdown::None) {
        shutdown = Shutdown::Draining;
    }
}

void
Registers::enable()
{
    const auto ringAt = [this](unsigned word, uint32_t lastSlot) {
        return Ring{uint64_t(admin[word + 1]) << 32 | admin[word],
                    lastSlot + 1};
    };
    const Ring submission = ringAt(1, bits(admin[0], 11, 0));
    const Ring completion = ringAt(3, bits(admin[0], 27, 16));
    const char *mistake = nullptr;
    constexpr uint32_t AllCommandSets = 6;
    const uint32_t sets = bits(configuration, 10, 4);
    if ((sets != 0 &&
         (sets != AllCommandSets || !parts.medium.drive().zones())) ||
        bits(configuration, 13, 11) > 1) {
        mistake = "CC.CSS and CC.MPS must be 0, and CC.AMS 0 or 1; only with "
                  "zones may CC.CSS be 6";
    } else if (submission.size < 2 || completion.size < 2) {
        mistake = "AQA must give each admin queue two entries or more";
    }
    if (mistake) {
        parts.warn(format("the controller cannot start: %s", mistake));
        state = State::Failed;
        return;
    }
    parts.queues.createCompletion(AdminQueue, completion, 0);
    parts.queues.createSubmission(AdminQueue, submission, AdminQueue,
                                  Priority::Urgent);
    state = State::Ready;
    shutdown = Shutdown::None;
}

void
Registers::reset()
{
    ++parts.stats.resets;
    const bool wasRunning = state == State::Ready || state == State::Resetting;
    state = wasRunning ? State::Resetting : State::Disabled;
    shutdown = Shutdown::None;
    parts.executor.abortAll();
    parts.queues.reset();
    parts.features.reset();
    parts.health.resetEvents();
    parts.interrupts.setPinMask(0);
}

void
Registers::whenQuiet()
{
    if (state == State::Resetting) {
        state = State::Disabled;
        if (bit(configuration, 0)) {
            enable();
            configure(configuration);
        }
    }
    if (shutdown == Shutdown::Draining) {
        shutdown = Shutdown::Flushing;
        parts.medium.flush(nullptr);
    } else if (shutdown == Shutdown::Flushing) {
        shutdown = Shutdown::Complete;
    }
}

} // namespace gemflash::nvme
