#include "gemflash/front/tasks.hh"

namespace gemflash
{

Tasks::Id
Tasks::open()
{
    live.emplace(++last, Task());
    return last;
}

void
Tasks::whenEnded(Id task, Then then)
{
    live.at(task).thens.push_back(std::move(then));
}

void
Tasks::fail(Id task)
{
    live.at(task).succeeded = false;
}

void
Tasks::await(Id task, Id earlier)
{
    if (task != None && live.count(earlier) > 0) {
        hold(task);
        whenEnded(earlier,
                  [this, task](bool succeeded) { release(task, succeeded); });
    }
}

void
Tasks::submit(Id task, const BlockCommand &command)
{
    hold(task);
    drive.submit(command, *this, task);
}

Tasks::Id
Tasks::step(Id task, Then action)
{
    hold(task);
    const Id first = open();
    whenEnded(first, [this, task, action = std::move(action)](bool succeeded) {
        action(succeeded);
        close(task);
    });
    return first;
}

void
Tasks::hold(Id task)
{
    ++live.at(task).holds;
}

void
Tasks::release(Id task, bool succeeded)
{
    Task &state = live.at(task);
    state.succeeded &= succeeded;
    if (--state.holds == 0) {
        const Task ended = std::move(state);
        live.erase(task);
        for (const Then &then : ended.thens) {
            then(ended.succeeded);
        }
    }
}

void
Tasks::completed(const Completion &completion)
{
    release(completion.cookie, completion.outcome == Outcome::Success);
    if (idle() && whenIdle) {
        whenIdle();
    }
}

} // namespace gemflash
