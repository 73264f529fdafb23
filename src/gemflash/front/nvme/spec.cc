#include "gemflash/front/nvme/spec.hh"

#include <algorithm>
#include <cstring>

#include "gemflash/core/errors.hh"

namespace gemflash::nvme
{

const char *
describe(Status status)
{
    // clang-format off
    switch (status) {
      case Status::Success: return "success";
      case Status::InvalidOpcode: return "invalid opcode";
      case Status::InvalidField: return "invalid field";
      case Status::AbortRequested: return "abort requested";
      case Status::InvalidNamespace: return "invalid namespace";
      case Status::SequenceError: return "command sequence error";
      case Status::InvalidSglSegment: return "invalid SGL segment descriptor";
      case Status::InvalidSglCount: return "invalid number of SGL descriptors";
      case Status::InvalidSglLength: return "invalid SGL length";
      case Status::InvalidSglType: return "invalid SGL descriptor type";
      case Status::WriteProtected: return "write protected";
      case Status::InvalidPrpOffset: return "invalid PRP offset";
      case Status::LbaOutOfRange: return "LBA out of range";
      case Status::FormatInProgress: return "format in progress";
      case Status::InvalidCompletionQueue: return "invalid completion queue";
      case Status::InvalidQueueId: return "invalid queue identifier";
      case Status::InvalidQueueSize: return "invalid queue size";
      case Status::TooManyAborts: return "too many aborts";
      case Status::TooManyEventRequests: return "too many event requests";
      case Status::InvalidVector: return "invalid interrupt vector";
      case Status::InvalidLogPage: return "invalid log page";
      case Status::InvalidFormat: return "invalid format";
      case Status::InvalidQueueDeletion: return "invalid queue deletion";
      case Status::FeatureNotSaveable: return "feature not saveable";
      case Status::FeatureNotChangeable: return "feature not changeable";
      case Status::WriteToReadOnly: return "the drive is read-only";
      case Status::ZoneBoundary: return "zone boundary error";
      case Status::ZoneFull: return "the zone is full";
      case Status::ZoneReadOnly: return "the zone is read-only";
      case Status::ZoneOffline: return "the zone is offline";
      case Status::ZoneInvalidWrite: return "not at the zone's write pointer";
      case Status::TooManyActiveZones: return "too many active zones";
      case Status::TooManyOpenZones: return "too many open zones";
      case Status::InvalidZoneTransition: return "invalid zone transition";
      case Status::UnrecoveredRead: return "unrecovered read error";
      case Status::CompareFailure: return "compare failure";
    }
    // clang-format on
    return "unknown status";
}

bool
isMistake(Status status)
{
    return status != Status::Success && status != Status::AbortRequested &&
           status != Status::WriteProtected &&
           status != Status::WriteToReadOnly &&
           status != Status::ZoneReadOnly && status != Status::ZoneOffline &&
           status != Status::UnrecoveredRead &&
           status != Status::CompareFailure;
}

uint16_t
statusField(Status status)
{
    const bool logged =
        status != Status::Success && status != Status::AbortRequested;
    const bool hopeless = logged && status != Status::FormatInProgress &&
                          status != Status::TooManyAborts;
    return uint16_t(status) << 1 | logged << 14 | hopeless << 15;
}

void
put(Bytes &into, std::initializer_list<Field> fields)
{
    for (const Field &field : fields) {
        GEMFLASH_CHECK(field.offset + field.bytes <= into.size());
        std::memcpy(&into[field.offset], &field.value,
                    std::min<size_t>(field.bytes, sizeof field.value));
    }
}

void
putText(Bytes &into, uint32_t offset, size_t bytes, std::string text)
{
    GEMFLASH_CHECK(offset + bytes <= into.size());
    text.resize(bytes, ' ');
    std::copy(text.begin(), text.end(), &into[offset]);
}

} // namespace gemflash::nvme
