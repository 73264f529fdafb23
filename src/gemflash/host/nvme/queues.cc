#include "gemflash/host/nvme/queues.hh"

#include <algorithm>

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

Queues::Queues(const Context &shared, Dma &engine, Interrupts &signals)
    : dma(engine), interrupts(signals),
      submissions(shared.settings.io_queues + 1),
      completions(submissions.size())
{}

Status
Queues::createCompletion(uint32_t id, const Ring &ring,
                         std::optional<uint16_t> vector)
{
    if (id >= completions.size() || completions[id].exists()) {
        return Status::InvalidQueueId;
    }
    if (vector && *vector >= interrupts.vectors()) {
        return Status::InvalidVector;
    }
    CompletionQueue &queue = completions[id] = {};
    static_cast<Ring &>(queue) = ring;
    queue.vector = vector;
    return Status::Success;
}

Status
Queues::createSubmission(uint32_t id, const Ring &ring, uint32_t completionId)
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
        // The host takes commands with no completion as aborted.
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
    reviewInterrupts();
}

bool
Queues::anyForIo() const
{
    return std::any_of(completions.begin() + 1, completions.end(),
                       [](const Ring &queue) { return queue.exists(); });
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

void
Queues::fetch(uint32_t burst)
{
    for (uint32_t id = 0; id < submissions.size(); ++id) {
        SubmissionQueue &queue = submissions[id];
        if (!queue.exists() || queue.used() == 0 || queue.fetching ||
            queue.closing || queue.broken ||
            completions[queue.completionId].stalled()) {
            continue;
        }
        queue.fetching = true;
        queue.batch.resize(
            std::min({queue.used(), queue.size - queue.head, burst}));
        dma.read({Dma::Kind::Commands, id},
                 queue.base + queue.head * sizeof(Command),
                 queue.batch.size() * sizeof(Command), queue.batch.data());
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
        dma.write({Dma::Kind::Completions, id},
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
    queue.unread += int32_t(queue.writing.size());
    queue.writing.clear();
    if (queue.exists() && queue.vector && queue.unread > 0) {
        interrupts.raise(*queue.vector);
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
    interrupts.keepOnly(unread);
}

void
Queues::visit(Archive &archive)
{
    for (SubmissionQueue &queue : submissions) {
        archive(queue.base, queue.size, queue.head, queue.tail,
                queue.completionId, queue.running, queue.closing,
                queue.broken);
    }
    for (CompletionQueue &queue : completions) {
        archive(queue.base, queue.size, queue.head, queue.tail, queue.vector,
                queue.phase, queue.unread);
        visitDeque(archive, queue.waiting);
    }
}

} // namespace gemflash::nvme
