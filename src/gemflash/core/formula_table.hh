#pragma once

#include <array>
#include <deque>
#include <functional>
#include <memory>

#include "gemflash/core/archive.hh"
#include "gemflash/core/huge_pages.hh"
#include "gemflash/core/types.hh"

namespace gemflash
{

/**
 * A table whose entries start as a function of their index. An entry takes
 * memory only once it or a neighbour is used, so a huge drive starts at once.
 * makeDense() stores every entry, which makes access faster. Only define(),
 * makeDense() and loading invalidate references to entries.
 */
template <class Value> class FormulaTable
{
  public:
    using Formula = std::function<Value(size_t)>;

    explicit FormulaTable(size_t size = 0, Value each = {})
        : count(size), formula([each](size_t) { return each; }),
          directory(divideUp(size, ChunkSize))
    {}

    size_t size() const { return count; }

    /** Resets every entry to what the new formula gives. */
    void define(Formula given)
    {
        formula = std::move(given);
        chunks.clear();
        std::fill(directory.begin(), directory.end(), nullptr);
        for (size_t i = 0; dense && i < count; ++i) {
            (*this)[i] = formula(i);
        }
    }

    void makeDense()
    {
        if (!dense) {
            makeDenseIn(std::make_shared<Table<Value>>(count), 0);
        }
    }

    /**
     * As makeDense(), but stores the entries in `table` from index `first`.
     * Many small tables can share one, and so fill a huge page.
     */
    void makeDenseIn(std::shared_ptr<Table<Value>> table, size_t first)
    {
        Value *all = table->data() + first;
        for (size_t i = 0; i < count; ++i) {
            all[i] = peek(i);
        }
        dense = all;
        storage = std::move(table);
        directory = std::vector<Chunk *>();
        chunks.clear();
    }

    Value &operator[](size_t index) const
    {
        return dense ? dense[index] : chunkOf(index)[index % ChunkSize];
    }

    /** Does nothing unless the table is dense, as it must not allocate. */
    void prefetch(size_t index) const
    {
        if (dense) {
            fetchSoon(&dense[index]);
        }
    }

    /** Reads an entry without making the table store it. */
    Value peek(size_t index) const
    {
        return isKept(index) ? (*this)[index] : formula(index);
    }

    /** Visits the stored entries. The others still equal the formula. */
    template <class Visitor> void forEachKept(Visitor visit) const
    {
        for (size_t first = 0; first < count; first += ChunkSize) {
            const size_t end =
                isKept(first) ? std::min(count, first + ChunkSize) : first;
            for (size_t i = first; i < end; ++i) {
                visit((*this)[i]);
            }
        }
    }

    /** Stored like a vector of every entry. Loading makes the table dense. */
    void visit(Archive &archive)
    {
        uint64_t size = count;
        archive(size);
        if (archive.loading() && !(dense && size == count)) {
            count = size;
            storage = std::make_shared<Table<Value>>(count);
            dense = storage->data();
            directory = std::vector<Chunk *>();
            chunks.clear();
        }
        if (dense) {
            archive.span(dense, count);
        }
        for (size_t i = 0; !dense && i < count; ++i) {
            Value value = peek(i);
            archive(value);
        }
    }

  private:
    static constexpr size_t ChunkSize = 16;
    using Chunk = std::array<Value, ChunkSize>;

    bool isKept(size_t index) const
    {
        return dense || directory[index / ChunkSize];
    }

    Chunk &chunkOf(size_t index) const
    {
        Chunk *&chunk = directory[index / ChunkSize];
        if (!chunk) {
            chunk = &chunks.emplace_back();
            const size_t first = index - index % ChunkSize;
            for (size_t i = 0; i < ChunkSize && first + i < count; ++i) {
                (*chunk)[i] = formula(first + i);
            }
        }
        return *chunk;
    }

    Value *dense = nullptr;
    size_t count;
    std::shared_ptr<Table<Value>> storage;
    Formula formula;
    mutable std::vector<Chunk *> directory;
    mutable std::deque<Chunk> chunks;
};

} // namespace gemflash
