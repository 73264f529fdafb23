#pragma once

#include <functional>
#include <unordered_map>

#include "gemflash/drive/block_device.hh"

namespace gemflash
{

/**
 * Tracks work that waits for drive commands or for other work. Open a task,
 * add what it must wait for, and close it. It ends once it is closed and all
 * of that has ended. No task outlasts a drain, so checkpoints hold none.
 */
class Tasks : private BlockClient
{
  public:
    /** Ids are never reused, so it is safe to await a task that has ended. */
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

    /**
     * These make `task` wait for another task or a command, and fail if that
     * does.
     */
    void await(Id task, Id earlier);
    void submit(Id task, const BlockCommand &command);
    /**
     * Opens a subtask that `task` waits for. When the subtask ends, `action`
     * runs, and may give `task` more to wait for.
     */
    Id step(Id task, Then action);

    bool idle() const { return live.empty(); }
    /** Called when a completion ends the last task. */
    std::function<void()> whenIdle;

  private:
    struct Task
    {
        /** How many things it waits for, plus 1 until it is closed. */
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
