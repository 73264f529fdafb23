#pragma once

#include <deque>
#include <numeric>

#include "gemflash/controller/request.hh"
#include "gemflash/controller/settings.hh"

namespace gemflash
{

/** A part of the write buffer, and the writes that wait for room in it. */
struct BufferShare
{
    /** In units. */
    size_t room;
    size_t held = 0;
    std::deque<Request *> stalled = {};
};

/** Divides the buffer's `capacity` as tenants.buffer says. */
inline std::vector<BufferShare>
sharesOf(const ControllerSettings &settings, size_t capacity)
{
    const std::vector<double> &weights = settings.tenant_buffer;
    if (weights.empty()) {
        return {{capacity}};
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    std::vector<BufferShare> shares;
    shares.reserve(weights.size());
    for (const double weight : weights) {
        shares.push_back({size_t(double(capacity) * weight / total)});
    }
    return shares;
}

/**
 * Throws InputError if a share could fill up before any of it went to flash.
 * The streams may between them gather up to `gathered` units.
 */
inline void
checkShares(const ControllerSettings &settings, uint32_t unitBytes,
            uint64_t gathered)
{
    if (settings.buffer_size == 0 || settings.buffer_hold > 0) {
        refuseSetting("tenants.buffer",
                      "shares need a buffer.size, and a buffer.hold of 0");
    }
    for (const BufferShare &share :
         sharesOf(settings, settings.buffer_size / unitBytes)) {
        if (share.room <= gathered) {
            refuseSetting("tenants.buffer",
                          format("a share has only %s, but needs more than "
                                 "%s; raise it, or buffer.size",
                                 sizeText(share.room * unitBytes).c_str(),
                                 sizeText(gathered * unitBytes).c_str()));
        }
    }
}

} // namespace gemflash
