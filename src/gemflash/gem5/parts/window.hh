#pragma once

#include <map>

#include "gemflash/drive/recorder.hh"
#include "gemflash/drive/ssd.hh"

namespace gem5::flash
{

/**
 * Stands in front of a drive, and gathers what --timeline shows: the host's
 * requests, and the flash's work. Its times count from a request, since nobody
 * knows beforehand when a program will start its I/O.
 */
class Window : public gemflash::BlockRelay, private gemflash::BlockClient
{
  public:
    using Time = gemflash::Time;
    /** As timeline/slices.py has a Request. */
    using Row = std::tuple<Time, Time, std::string, uint64_t, uint64_t, int>;
    /** The first request's time, then as in a Recorder, then the requests. */
    using Recorded =
        std::tuple<Time, Time, Time, uint64_t,
                   std::vector<gemflash::Recorder::Row>, std::vector<Row>>;

    Window(gemflash::Ssd &behind, const gemflash::EventQueue &events,
           std::string cycles);

    /** The window lies `start` after the next request. */
    void open(Time start, Time length) { asked = {start, start + length}; }
    /** Throws RunError if the bus's cycles could not be written. */
    Recorded close();

    void submit(const gemflash::BlockCommand &command,
                gemflash::BlockClient &client, uint64_t cookie) override;

  private:
    void completed(const gemflash::Completion &completion) override;

    gemflash::Ssd &ssd;
    const gemflash::EventQueue &clock;
    std::string cyclesFile;
    std::optional<std::pair<Time, Time>> asked;
    Time origin = 0;
    std::optional<gemflash::Recorder> recorder;
    std::vector<Row> requests;
    /** By our cookie, the client and its own. */
    std::map<uint64_t, std::pair<gemflash::BlockClient *, uint64_t>> senders;
    uint64_t lastCookie = 0;
};

} // namespace gem5::flash
