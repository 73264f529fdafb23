#pragma once

#include <algorithm>

#include "gemflash/controller/request.hh"
#include "gemflash/controller/settings.hh"
#include "gemflash/ftl/parts/unit_ranges.hh"
#include "gemflash/media/geometry.hh"

namespace gemflash
{

/** Finds reads that follow one another, and says what to read ahead. */
class ReadStreams
{
  public:
    ReadStreams(const ControllerSettings &settings, const Geometry &shape,
                uint64_t capacity)
        : geometry(shape), hostUnits(capacity),
          mostAhead(std::min(divideUp(settings.read_ahead, shape.unitBytes),
                             settings.cacheBytes() / shape.unitBytes)),
          grows(settings.read_streams > 0),
          streams(std::max(settings.read_streams, 1U))
    {}

    bool enabled() const { return mostAhead > 0; }

    /** Notes a read, and gives the units that are now due; often none. */
    UnitRange follow(const BlockCommand &read)
    {
        const Sector last = read.first + read.sectors;
        const Unit end = endUnitOf(read, geometry.unitSectors);
        const auto found = std::find_if(
            streams.begin(), streams.end(),
            [&read](const Stream &one) { return one.next == read.first; });
        if (found == streams.end()) {
            vacancy() = {last, end, 0};
            return {end, end};
        }
        found->next = last;
        found->sectors += read.sectors;
        const uint64_t earned =
            2 * divideUp(found->sectors, geometry.unitSectors);
        Unit until = end + (grows ? std::min(earned, mostAhead) : mostAhead);
        // Stop at the end of a page, or small reads would sense each many
        // times.
        until.value -= until.value % geometry.slotsPerPage;
        until = std::min(until, Unit{hostUnits});
        const Unit from = std::max(end, found->aheadTo);
        found->aheadTo = std::max(found->aheadTo, until);
        return {from, until};
    }

    void visit(Archive &archive)
    {
        if (archive.version() == 1) {
            archive(streams[0].next, streams[0].aheadTo);
            return;
        }
        // The setting may have changed since the save.
        const size_t count = streams.size();
        archive(streams, hand);
        streams.resize(count);
    }

  private:
    struct Stream
    {
        /** Where its last read ended, and how far has been read ahead. */
        Sector next{~uint64_t(0)};
        Unit aheadTo;
        /** What has followed on from its first read. */
        uint64_t sectors = 0;

        void visit(Archive &archive) { archive(next, aheadTo, sectors); }
    };

    /**
     * The place for a read that follows none. A stream that is passed loses
     * half its length, so a live one outlasts the random reads around it.
     */
    Stream &vacancy()
    {
        while (true) {
            hand = hand + 1 < streams.size() ? hand + 1 : 0;
            Stream &stream = streams[hand];
            if (stream.sectors == 0) {
                return stream;
            }
            stream.sectors /= 2;
        }
    }

    const Geometry &geometry;
    uint64_t hostUnits;
    uint64_t mostAhead;
    bool grows;
    std::vector<Stream> streams;
    uint32_t hand = 0;
};

} // namespace gemflash
