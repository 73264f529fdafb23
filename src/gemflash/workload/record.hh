#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "gemflash/controller/request.hh"

namespace gemflash
{

/** A command that moves none of the drive's data. It is only counted. */
constexpr Op PassedThrough = Op(OpNames.size());

/** One request of a trace. RECORD in records.py has the same layout. */
struct Record
{
    /**
     * The time is split in two, as a date in picoseconds overflows 64 bits.
     */
    uint64_t nanoseconds;
    uint64_t offset;
    uint64_t bytes;
    uint32_t device;
    uint16_t picoseconds;
    Op op;
    bool fua;
    /** A write's placement handle. */
    uint16_t handle;
};

static_assert(sizeof(Record) == 40);

/** Whether the records' times never decrease. */
bool inOrder(const Record *records, size_t count);

/** blktrace's events that can stand for a request, from worst to best. */
enum class Action : uint8_t
{
    None,
    Started,
    Inserted,
    Queued,
    Completed,
    Issued,
    /** Never counted. The request will be issued again. */
    Requeued
};

/** Gathers what a parser finds. Several files of one trace may share it. */
class RecordCollector
{
  public:
    static constexpr size_t MostDevices = 100000;

    /** Counts only this action, in place of the best that occurs. */
    void insistOn(Action only);
    /** Whether to add an event. A better action drops all before it. */
    bool wants(Action seen);
    /**
     * Whether an event must not be added: a requeue, which is noted, or the
     * issue that follows one.
     */
    bool isRepeat(Action seen, Wide picoseconds, uint32_t device, Wide offset);
    /**
     * Whether some requeue has met no issue, which may lie in an earlier file.
     * If so, it keeps them all for another reading of the files.
     */
    bool rewindForRequeues();
    /** Each of these returns what is wrong with the request, or null. */
    const char *findDevice(std::string_view host, std::string_view name,
                           uint32_t &index);
    const char *add(Wide picoseconds, uint32_t device, Op op, bool fua,
                    Wide offset, Wide bytes, uint16_t handle = 0);

    /** The caller takes these, and then clears both them and `afresh`. */
    std::vector<Record> records;
    /** Set when a better action appears: drop the records taken so far. */
    bool afresh = false;
    Action action = Action::None;
    std::vector<std::string> devices;

  private:
    /** The times of requeues, by device and offset. */
    using Requeues = std::multimap<std::pair<uint32_t, Wide>, Wide>;

    Requeues unmatched, matched;
    bool rewound = false;
    bool insisting = false;
    std::unordered_map<std::string, uint32_t> indices;
    std::string lastHost;
    std::string lastName;
    uint32_t lastDevice = NoIndex;
};

} // namespace gemflash
