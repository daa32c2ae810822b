-- Trees that keep the collector busy, words counted in a table, records sorted by a field, and a matrix product.
local function tree(depth)
    return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)}
end

local function nodes(node)
    return node[1] and 1 + nodes(node[1]) + nodes(node[2]) or 1
end

local kept, total = tree(17), 0
for _ = 1, 60 do
    total = total + nodes(tree(14))
end

math.randomseed(1)
local counts, records = {}, {}
for _ = 1, 1500000 do
    local word = "word" .. math.random(200000)
    counts[word] = (counts[word] or 0) + 1
end
for word, count in pairs(counts) do
    records[#records + 1] = {word = word, count = count, key = math.random()}
end
table.sort(records, function(a, b) return a.key < b.key end)

local size, matrix = 250, {}
for row = 1, size do
    matrix[row] = {}
    for column = 1, size do
        matrix[row][column] = row / column
    end
end
for row = 1, size do
    for column = 1, size do
        for k = 1, size do
            total = total + matrix[row][k] * matrix[k][column]
        end
    end
end
print(nodes(kept), #records, total)
