#pragma once

#include <memory>

#include "gemflash/controller/controller.hh"
#include "gemflash/core/archive.hh"

namespace gemflash
{

/**
 * Checks every read in verify mode. It sees only what a host sees: when
 * commands are submitted and completed, and the tags that reads return. A read
 * may return the data of write W, unless another write began after W completed
 * and itself completed before the read began.
 */
class Oracle
{
  public:
    /** What a read of a sector that the run has not written may return. */
    enum class Start : uint8_t
    {
        Empty,
        Filled,
        Either
    };

    Oracle(Start start, uint32_t unitSectors, const ZoneLayout &zones);
    ~Oracle();

    /** Notes a new request. For a write, also fills in its sectors' tags. */
    void submitted(Request &request);
    /** Throws RunError for a wrong read, unless `controller` does so first. */
    void completed(const Request &request, Controller &controller);
    /** Call it only while no request is outstanding. */
    void visit(Archive &archive);

  private:
    struct History;
    std::unique_ptr<History> history;
};

} // namespace gemflash
