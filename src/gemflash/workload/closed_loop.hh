#pragma once

#include "gemflash/drive/drive.hh"
#include "gemflash/workload/lengths.hh"
#include "gemflash/workload/request_log.hh"

namespace gemflash
{

/**
 * A host that decides each request as it goes, on drives that share its clock.
 * Between calls, every open drive has done all that is due by now().
 */
class ClosedLoop
{
  public:
    static constexpr uint32_t AnyDrive = NoIndex;

    /** Returns the drive's number. `log` is a file's name, or empty. */
    uint32_t open(Drive &drive, const std::string &log);
    /** Lets it finish by itself, which takes none of the others' time. */
    void finish(uint32_t number);
    /** It takes no further part, whether it has finished or not. */
    void close(uint32_t number);

    Time now() const { return time; }
    /** Throws InputError for a request that the drive cannot take. */
    void submit(uint32_t number, Op op, int64_t offset, int64_t bytes,
                bool fua, Issuer issuer, uint64_t cookie);
    /** The drive's next completion; none if `timeout`, or Never, passes. */
    std::optional<Completion> wait(uint32_t number, Time timeout);
    void advance(Time length);

    /** Throws InputError if the drive has none. */
    const ZoneTable &zones(uint32_t number);
    const Lengths &lengths(uint32_t number) const
    {
        return ports.at(number).lengths;
    }

  private:
    struct Port : BlockClient
    {
        void completed(const Completion &completion) override
        {
            --outstanding;
            done.push_back(completion);
        }

        /** Null once it is closed. */
        Drive *drive = nullptr;
        std::optional<RequestLog> log;
        uint64_t outstanding = 0;
        std::deque<Completion> done;
        Lengths lengths;
    };

    Port &opened(uint32_t number);
    /** Of those that `number` names, the one whose completion came first. */
    Port *firstDone(uint32_t number);
    /** Runs the next instant of any drive; false if that is after `limit`. */
    bool step(Time limit);
    Time after(Time length) const;

    std::deque<Port> ports;
    std::vector<Port *> running;
    Time time = 0;
};

} // namespace gemflash
