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
 * A table whose entries start as a formula, and take memory only once they or
 * their neighbours are used, so that a huge drive starts at once. A dense one
 * holds them all, and is faster. Only define() and makeDense() move entries.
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

    /** Starts every entry anew. */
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

    /** From `first` on, in a table that many share to fill huge pages. */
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

    /** Only if it is dense; else this would take memory. */
    void prefetch(size_t index) const
    {
        if (dense) {
            fetchSoon(&dense[index]);
        }
    }

    /** Takes no memory. */
    Value peek(size_t index) const
    {
        return isKept(index) ? (*this)[index] : formula(index);
    }

    /** Skips entries that can only be as the formula has them. */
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

    /** As a vector of all the entries. */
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
