#pragma once

#include "gemflash/controller/request.hh"

namespace gemflash
{

/** Where some of a read's data lies. */
enum class Origin : uint8_t
{
    Flash,
    /** The write buffer or the read cache. */
    Buffer,
    /** It was never written, so zeros are made up. */
    Nowhere
};

class ControllerClient
{
  public:
    virtual ~ControllerClient() = default;
    /** Some sectors of a read can go to the host. */
    virtual void dataReady(Request &request, uint32_t sectors,
                           Origin origin) = 0;
    /** If not, dataReady() may be left out. */
    virtual bool watchesData() const { return true; }
    /** Must not call submit(). */
    virtual void done(Request &request) = 0;
};

} // namespace gemflash
