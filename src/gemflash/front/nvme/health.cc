#include "gemflash/front/nvme/health.hh"

#include <cstring>

#include "gemflash/front/nvme/subsystem.hh"

namespace gemflash::nvme
{

namespace
{

constexpr uint8_t SpareWarning = 1 << 0;
constexpr uint8_t TemperatureWarning = 1 << 1;
constexpr uint8_t ReadOnlyWarning = 1 << 3;
constexpr uint16_t NotApplicable = 0xFFFF;
constexpr Time Minute = 60 * Second;

/**
 * A share as a whole percentage, at most 255. It rounds down, but a share that
 * is short only by a floating-point error counts in full.
 */
uint32_t
percent(double share)
{
    return uint32_t(std::min(share * 100 + 1e-9, 255.0));
}

} // namespace

void
Health::becomeIdle()
{
    busyTime += clock->now() - busySince;
    busySince = Never;
}

void
Health::recordFailure(const Job &job)
{
    mediaErrors += job.status == Status::UnrecoveredRead;
    record(job.queue, job.command.id, statusField(job.status), job.failedBlock,
           job.command.nsid);
}

void
Health::recordDoorbell(DoorbellError error)
{
    record(NotApplicable, NotApplicable, statusField(Status::InvalidField), 0,
           0);
    events[ErrorEvent].information = uint8_t(error);
}

void
Health::record(uint16_t queue, uint16_t commandId, uint16_t status,
               uint64_t block, uint32_t nsid)
{
    errors.push_front({++errorCount,
                       queue,
                       commandId,
                       status,
                       NotApplicable,
                       block,
                       nsid,
                       {}});
    if (errors.size() > ErrorEntries) {
        errors.pop_back();
    }
}

uint8_t
Health::criticalWarnings() const
{
    const DriveHealth drive = parts.medium.drive().health();
    return (percent(drive.spare) < SpareThreshold ? SpareWarning : 0) |
           (parts.features.outsideThresholds(Temperature) ? TemperatureWarning
                                                          : 0) |
           (drive.readOnly ? ReadOnlyWarning : 0);
}

void
Health::reviewWarnings()
{
    const uint8_t warnings =
        criticalWarnings() & parts.features.enabledWarnings();
    if (const uint8_t fresh = warnings & ~announced) {
        // 0 is subsystem reliability, 1 temperature, and 2 spare.
        events[SmartEvent].information = (fresh & ReadOnlyWarning) ? 0
                                         : (fresh & SpareWarning)  ? 2
                                                                   : 1;
    }
    announced = warnings;
}

Bytes
Health::errorLog() const
{
    Bytes log(ErrorEntries * sizeof(ErrorEntry));
    for (size_t index = 0; index < errors.size(); ++index) {
        std::memcpy(&log[index * sizeof(ErrorEntry)], &errors[index],
                    sizeof(ErrorEntry));
    }
    return log;
}

Bytes
Health::smartLog() const
{
    const Time now = clock->now();
    const Time busy = busyTime + (busySince == Never ? 0 : now - busySince);
    const BlockDevice &drive = parts.medium.drive();
    Bytes log(512);
    put(log, {
                 {0, 1, criticalWarnings()},
                 {1, 2, Temperature},
                 {3, 1, percent(drive.health().spare)},
                 {4, 1, SpareThreshold},
                 {5, 1, percent(drive.lifeUsed())},
                 {32, 16, divideUp(sectorsRead, 1000)},
                 {48, 16, divideUp(sectorsWritten, 1000)},
                 {64, 16, reads},
                 {80, 16, writes},
                 {96, 16, busy / Minute},
                 {112, 16, 1}, // power cycles
                 {128, 16, now / (60 * Minute)},
                 {160, 16, mediaErrors},
                 {176, 16, errorCount},
             });
    return log;
}

std::optional<uint32_t>
Health::takeEvent()
{
    for (const EventType type : {ErrorEvent, SmartEvent}) {
        Event &event = events[type];
        if (event.information && !event.masked) {
            const Log log = type == ErrorEvent ? Log::Errors : Log::Smart;
            const uint32_t result =
                uint32_t(log) << 16 | *event.information << 8 | type;
            event = {std::nullopt, true};
            return result;
        }
    }
    return std::nullopt;
}

void
Health::acknowledge(Log log)
{
    if (log == Log::Errors || log == Log::Smart) {
        events[log == Log::Errors ? ErrorEvent : SmartEvent] = {};
    }
}

void
Health::resetEvents()
{
    events = {};
    announced = 0;
}

void
Health::visit(Archive &archive)
{
    archive(reads, writes, sectorsRead, sectorsWritten, mediaErrors,
            errorCount, busyTime, errors, events, announced);
}

} // namespace gemflash::nvme
