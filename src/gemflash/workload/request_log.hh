#pragma once

#include <boost/circular_buffer.hpp>
#include <fstream>

#include "gemflash/drive/block_device.hh"

namespace gemflash
{

/**
 * Stands in front of a drive and writes a CSV row for each request, in order
 * of submission. The file replays as a trace.
 */
class RequestLog : public BlockRelay, private BlockClient
{
  public:
    RequestLog(BlockDevice &behind, const std::string &path);

    void submit(const BlockCommand &command, BlockClient &client,
                uint64_t cookie) override;

    /** Writes out every completed request; an OutputError if that fails. */
    void close();

  private:
    struct Entry
    {
        /** Null once the request has completed. */
        BlockClient *client;
        Completion completion;
    };

    void completed(const Completion &completion) override;
    void write(const Completion &completion);

    std::string path;
    std::ofstream file;
    /** The requests not yet written, from the oldest outstanding one on. */
    boost::circular_buffer<Entry> entries{64};
    uint64_t written = 0;
};

} // namespace gemflash
