#pragma once

#include <utility>

#include "gemflash/core/archive.hh"
#include "gemflash/ftl/ftl_stats.hh"

namespace gemflash
{

/** Which of the host's streams have found no room, and since when. */
class WriteStalls
{
  public:
    WriteStalls(uint32_t count, FtlStats &counters)
        : streams(count), stats(counters)
    {}

    /** It need not try again before unblock(). */
    bool blocked(uint32_t stream) const { return streams[stream].blocked; }
    bool anyBlocked() const { return any; }

    void foundNoRoom(uint32_t stream, Time now)
    {
        any = streams[stream].blocked = true;
        streams[stream].since = std::min(streams[stream].since, now);
    }

    void foundRoom(uint32_t stream, Time now)
    {
        if (Time &since = streams[stream].since; since != Never) {
            stats.longestStall.raiseTo(now - std::exchange(since, Never));
        }
    }

    void unblock()
    {
        any = false;
        for (Stream &stream : streams) {
            stream.blocked = false;
        }
    }

    void visit(Archive &archive)
    {
        const size_t count = streams.size();
        archive(any);
        if (archive.version() >= 2) {
            archive(streams);
            streams.resize(count);
        } else {
            streams[0].blocked = any;
        }
    }

  private:
    struct Stream
    {
        bool blocked = false;
        Time since = Never;

        void visit(Archive &archive) { archive(blocked, since); }
    };

    std::vector<Stream> streams;
    FtlStats &stats;
    bool any = false;
};

} // namespace gemflash
