#include "gemflash/front/nvme/queues.hh"

#include <algorithm>

#include "gemflash/front/nvme/subsystem.hh"

namespace gemflash::nvme
{

namespace
{

template <class Queue>
bool
exists(const std::vector<Queue> &queues, uint32_t id)
{
    return id < queues.size() && queues[id].exists();
}

} // namespace

Queues::Queues(Subsystem &whole)
    : parts(whole), submissions(whole.settings.io_queues + 1),
      completions(submissions.size())
{}

Status
Queues::createCompletion(uint32_t id, const Ring &ring,
                         std::optional<uint16_t> vector)
{
    if (id >= completions.size() || completions[id].exists()) {
        return Status::InvalidQueueId;
    }
    if (vector && *vector >= parts.interrupts.vectors()) {
        return Status::InvalidVector;
    }
    CompletionQueue &queue = completions[id] = {};
    static_cast<Ring &>(queue) = ring;
    queue.vector = vector;
    return Status::Success;
}

Status
Queues::createSubmission(uint32_t id, const Ring &ring, uint32_t completionId,
                         Priority priority)
{
    if (id >= submissions.size() || submissions[id].exists() ||
        completionId >= completions.size() ||
        (id != AdminQueue && completionId == AdminQueue)) {
        return Status::InvalidQueueId;
    }
    if (!completions[completionId].exists()) {
        return Status::InvalidCompletionQueue;
    }
    SubmissionQueue &queue = submissions[id] = {};
    static_cast<Ring &>(queue) = ring;
    queue.completionId = completionId;
    queue.priority = priority;
    return Status::Success;
}

Status
Queues::deleteCompletion(uint32_t id)
{
    if (id == AdminQueue || !exists(completions, id)) {
        return Status::InvalidQueueId;
    }
    for (const SubmissionQueue &queue : submissions) {
        if (queue.exists() && queue.completionId == id) {
            return Status::InvalidQueueDeletion;
        }
    }
    completions[id].size = 0;
    reviewInterrupts();
    return Status::Success;
}

Status
Queues::closeSubmission(uint32_t id)
{
    if (id == AdminQueue || !exists(submissions, id) ||
        submissions[id].closing) {
        return Status::InvalidQueueId;
    }
    submissions[id].closing = true;
    return Status::Success;
}

bool
Queues::deleteSubmission(uint32_t id)
{
    SubmissionQueue &queue = submissions[id];
    CompletionQueue &target = completions[queue.completionId];
    if (target.stalled()) {
        // Drop the completions that cannot be posted. The host treats a
        // deleted queue's unanswered commands as aborted.
        auto &waiting = target.waiting;
        waiting.erase(std::remove_if(waiting.begin(), waiting.end(),
                                     [id](const auto &entry) {
                                         return entry.queue == id;
                                     }),
                      waiting.end());
    }
    if (queue.fetching || queue.running > 0 || owes(id)) {
        return false;
    }
    queue.size = 0;
    return true;
}

void
Queues::reset()
{
    for (SubmissionQueue &queue : submissions) {
        queue.size = 0;
    }
    for (CompletionQueue &queue : completions) {
        queue.size = 0;
        queue.waiting.clear();
    }
    arbiter = {};
    reviewInterrupts();
}

bool
Queues::anyForIo() const
{
    return std::any_of(completions.begin() + 1, completions.end(),
                       [](const Ring &queue) { return queue.exists(); });
}

bool
Queues::usesVector(uint16_t vector) const
{
    return std::any_of(completions.begin() + 1, completions.end(),
                       [vector](const CompletionQueue &queue) {
                           return queue.exists() && queue.vector == vector;
                       });
}

bool
Queues::hasDoorbell(uint32_t doorbell) const
{
    return doorbell % 2 == 0 ? exists(submissions, doorbell / 2)
                             : exists(completions, doorbell / 2);
}

bool
Queues::ring(uint32_t doorbell, uint32_t value)
{
    if (doorbell % 2 == 0) {
        SubmissionQueue &queue = submissions[doorbell / 2];
        if (value >= queue.size || queue.fromHead(value) < queue.used()) {
            queue.broken = true;
            return false;
        }
        queue.tail = value;
        return true;
    }
    CompletionQueue &queue = completions[doorbell / 2];
    if (value >= queue.size || queue.fromHead(value) > queue.used()) {
        return false;
    }
    queue.unread -= int32_t(queue.fromHead(value));
    queue.head = value;
    reviewInterrupts();
    return true;
}

bool
Queues::hasCommands(const SubmissionQueue &queue) const
{
    const size_t coming = queue.fetching ? queue.batch.size() : 0;
    return queue.exists() && queue.used() > coming && !queue.closing &&
           !queue.broken && !completions[queue.completionId].stalled();
}

uint32_t
Queues::startFetch(uint32_t id, uint32_t most)
{
    SubmissionQueue &queue = submissions[id];
    queue.fetching = true;
    queue.batch.resize(
        std::min({queue.used(), queue.size - queue.head, most}));
    parts.dma.read({Dma::Kind::Commands, id},
                   queue.base + queue.head * sizeof(Command),
                   queue.batch.size() * sizeof(Command), queue.batch.data());
    return queue.batch.size();
}

void
Queues::fetch(const ArbitrationRules &rules)
{
    // Admin commands do not count against the limit on commands, because event
    // requests could hold their share of it for ever.
    if (const SubmissionQueue &admin = submissions[AdminQueue];
        !admin.fetching && hasCommands(admin)) {
        startFetch(AdminQueue, rules.burst);
    }
    const uint32_t limit = parts.settings.max_commands;
    Arbiter::Ready ready;
    uint32_t contenders = 0;
    uint32_t underWay = 0;
    for (uint32_t id = 1; id < submissions.size(); ++id) {
        const SubmissionQueue &queue = submissions[id];
        if (queue.exists()) {
            underWay +=
                queue.running + (queue.fetching ? queue.batch.size() : 0);
        }
        if (hasCommands(queue) && (limit > 0 || !queue.fetching)) {
            ready[size_t(queue.priority)][id] = true;
            ++contenders;
        }
    }
    while (contenders > 0 && (limit == 0 || underWay < limit)) {
        const Arbiter::Turn turn = arbiter.next(ready, rules);
        const SubmissionQueue &queue = submissions[turn.queue];
        if (queue.fetching) {
            // Wait for this queue. Skipping it would give its turn to another.
            return;
        }
        const uint32_t taken = startFetch(
            turn.queue,
            limit > 0 ? std::min(turn.most, limit - underWay) : turn.most);
        arbiter.took(turn, taken);
        underWay += taken;
        if (limit == 0 || !hasCommands(queue)) {
            ready[size_t(queue.priority)][turn.queue] = false;
            --contenders;
        }
    }
}

const std::vector<Command> &
Queues::fetched(uint32_t id)
{
    SubmissionQueue &queue = submissions[id];
    queue.fetching = false;
    if (!queue.exists() || queue.closing) {
        queue.batch.clear();
    } else {
        queue.head = (queue.head + queue.batch.size()) % queue.size;
        queue.running += queue.batch.size();
    }
    return queue.batch;
}

void
Queues::complete(const CompletionEntry &entry)
{
    SubmissionQueue &queue = submissions[entry.queue];
    if (queue.exists()) {
        --queue.running;
        completions[queue.completionId].waiting.push_back(entry);
    }
}

void
Queues::post()
{
    for (uint32_t id = 0; id < completions.size(); ++id) {
        CompletionQueue &queue = completions[id];
        if (queue.waiting.empty() || queue.stalled() ||
            !queue.writing.empty()) {
            continue;
        }
        queue.writing.resize(std::min<size_t>(
            {queue.waiting.size(), queue.room(), queue.size - queue.tail}));
        for (CompletionEntry &entry : queue.writing) {
            entry = queue.waiting.front();
            entry.queueHead = submissions[entry.queue].head;
            entry.status |= uint16_t(queue.phase);
            queue.waiting.pop_front();
        }
        parts.dma.write({Dma::Kind::Completions, id},
                        queue.base + queue.tail * sizeof(CompletionEntry),
                        queue.writing.size() * sizeof(CompletionEntry),
                        queue.writing.data());
        queue.tail = (queue.tail + queue.writing.size()) % queue.size;
        queue.phase ^= queue.tail == 0;
    }
}

void
Queues::posted(uint32_t id)
{
    CompletionQueue &queue = completions[id];
    const auto entries = int32_t(queue.writing.size());
    queue.unread += entries;
    queue.writing.clear();
    if (queue.exists() && queue.vector && queue.unread > 0) {
        parts.coalescer.posted(id, *queue.vector, entries);
    }
}

bool
Queues::owes(uint32_t id, std::optional<uint16_t> commandId) const
{
    const auto matches = [&](const CompletionEntry &entry) {
        return entry.queue == id &&
               (!commandId || entry.commandId == *commandId);
    };
    const CompletionQueue &queue = completions[submissions[id].completionId];
    return std::any_of(queue.waiting.begin(), queue.waiting.end(), matches) ||
           std::any_of(queue.writing.begin(), queue.writing.end(), matches);
}

void
Queues::reviewInterrupts()
{
    Interrupts::Vectors unread;
    for (const CompletionQueue &queue : completions) {
        if (queue.exists() && queue.vector && queue.unread > 0) {
            unread[*queue.vector] = true;
        }
    }
    parts.coalescer.keepOnly(unread);
}

void
Queues::visit(Archive &archive)
{
    for (SubmissionQueue &queue : submissions) {
        archive(queue.base, queue.size, queue.head, queue.tail,
                queue.completionId, queue.priority, queue.running,
                queue.closing, queue.broken);
    }
    for (CompletionQueue &queue : completions) {
        archive(queue.base, queue.size, queue.head, queue.tail);
        visitOptional(archive, queue.vector);
        archive(queue.phase, queue.unread, queue.waiting);
    }
    arbiter.visit(archive);
}

} // namespace gemflash::nvme
