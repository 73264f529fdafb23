#pragma once

#include <deque>
#include <unordered_map>

#include "gemflash/controller/request.hh"
#include "gemflash/ftl/zone_store.hh"

namespace gemflash
{

/**
 * Lets each zone's commands go to the drive in order, one at a time, as Linux
 * does. Only appends share a zone, and reads pass at once.
 */
class ZoneOrder
{
  public:
    explicit ZoneOrder(const ZoneLayout &zoning)
        : layout(zoning), running(zoning.count), shared(zoning.count)
    {}

    /** False if the request must wait, for leave() to hand it on. */
    bool enter(Request &request)
    {
        if (!isOrdered(request.command)) {
            return true;
        }
        const uint32_t zone = layout.zoneOf(request.command.first);
        const auto line = waiting.find(zone);
        if ((line == waiting.end() || line->second.empty()) &&
            take(zone, request)) {
            return true;
        }
        waiting[zone].push_back(&request);
        return false;
    }

    /** Calls `start` with each request that may now go. */
    template <class Start> void leave(const BlockCommand &ended, Start start)
    {
        if (!isOrdered(ended)) {
            return;
        }
        const uint32_t zone = layout.zoneOf(ended.first);
        --running[zone];
        const auto line = waiting.find(zone);
        if (line == waiting.end()) {
            return;
        }
        for (std::deque<Request *> &queue = line->second;
             !queue.empty() && take(zone, *queue.front()); queue.pop_front()) {
            start(*queue.front());
        }
        if (running[zone] == 0) {
            waiting.erase(line);
        }
    }

  private:
    bool isOrdered(const BlockCommand &command) const
    {
        return (command.op == Op::Write || command.op > Op::Flush) &&
               layout.covers(command.first) &&
               layout.zoneOf(command.first) < layout.count;
    }

    bool take(uint32_t zone, const Request &request)
    {
        const bool appends = request.command.appends;
        if (running[zone] > 0 && !(appends && shared[zone])) {
            return false;
        }
        ++running[zone];
        shared[zone] = appends;
        return true;
    }

    const ZoneLayout &layout;
    // By zone: its commands under way, and whether they are appends.
    std::vector<uint32_t> running;
    std::vector<uint8_t> shared;
    std::unordered_map<uint32_t, std::deque<Request *>> waiting;
};

} // namespace gemflash
