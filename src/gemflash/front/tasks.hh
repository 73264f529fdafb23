#pragma once

#include <functional>
#include <unordered_map>

#include "gemflash/drive/block_device.hh"

namespace gemflash
{

/**
 * Work that waits for a drive's commands and for other work. A task ends when
 * it has been closed and all that it awaits has ended. No task outlasts a
 * drain, so none is ever in a checkpoint.
 */
class Tasks : private BlockClient
{
  public:
    /** Never used twice, so the id of a task that has ended is harmless. */
    using Id = uint64_t;
    using Then = std::function<void(bool succeeded)>;

    /** Stands for a task that has ended, or for nobody waiting. */
    static constexpr Id None = 0;

    explicit Tasks(BlockDevice &device) : drive(device) {}

    Id open();
    /** May end the task, and so call back before it returns. */
    void close(Id task) { release(task, true); }
    void whenEnded(Id task, Then then);
    void fail(Id task);

    /** `task` fails if `earlier` or the command does. */
    void await(Id task, Id earlier);
    void submit(Id task, const BlockCommand &command);
    /** Opens a step of `task`. As it ends, `action` may add more to `task`. */
    Id step(Id task, Then action);

    bool idle() const { return live.empty(); }
    /** Called when a completion ends the last task. */
    std::function<void()> whenIdle;

  private:
    struct Task
    {
        uint64_t holds = 1;
        bool succeeded = true;
        std::vector<Then> thens;
    };

    void hold(Id task);
    void release(Id task, bool succeeded);
    void completed(const Completion &completion) override;

    BlockDevice &drive;
    std::unordered_map<Id, Task> live;
    Id last = None;
};

} // namespace gemflash
