#pragma once

#include <memory>

#include "gemflash/controller/request.hh"
#include "gemflash/core/archive.hh"

namespace gemflash
{

/**
 * The judge of the verify mode. It sees only what a host sees: when commands
 * are submitted and completed, and the tags that reads return. A read may
 * return a write unless another began after it ended and ended before the
 * read began.
 */
class Oracle
{
  public:
    /** What a sector that was never written may read as. */
    enum class Start : uint8_t
    {
        Empty,
        Filled,
        Either
    };

    Oracle(Start start, uint32_t unitSectors);
    ~Oracle();

    /** Gives a write its tags. */
    void submitted(Request &request);
    /** Throws RunError for a wrong read. */
    void completed(const Request &request);
    /** Only while no request is outstanding. */
    void visit(Archive &archive);

  private:
    struct History;
    std::unique_ptr<History> history;
};

} // namespace gemflash
