#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "gemflash/controller/request.hh"

namespace gemflash
{

/** Past the clock's limit, which the event queue reports, but not Never. */
constexpr Time TooLate = Second * 86400 * 201;

/** Adds without wrapping round. */
inline Time
later(Time time, double picoseconds)
{
    return picoseconds < double(TooLate - std::min(time, TooLate))
               ? time + Time(std::nearbyint(picoseconds))
               : TooLate;
}

struct TimedCommand
{
    /** The earliest time to submit it, counted from its job's start. */
    Time time = 0;
    BlockCommand command;
};

/** A job's commands, in order of time. Each lies within the drive. */
class Source
{
  public:
    virtual ~Source() = default;
    /** False once there are no more. */
    virtual bool next(TimedCommand &into) = 0;
};

/** Commands that are all known beforehand. */
class RequestList : public Source
{
  public:
    explicit RequestList(std::vector<TimedCommand> list)
        : commands(std::move(list))
    {}

    bool next(TimedCommand &into) override
    {
        if (taken == commands.size()) {
            return false;
        }
        into = commands[taken++];
        return true;
    }

  private:
    std::vector<TimedCommand> commands;
    size_t taken = 0;
};

} // namespace gemflash
