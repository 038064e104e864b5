-- wrk script: three citations, a 400-character message with their prices, and a new recipient each time.
-- A plain request names the three items instead, and has four turns of context.
-- Arguments: the API key (or "opa"), the number of claims, a seed, "plain" or "cited", and the number of customers.
-- `rig.py` makes the claims to match.

local OVERDUE_EVERY = 100
local WORDS = " Thank you for asking about our range. Delivery usually takes three working days, and you can return "
  .. "anything within 30 days if it is not right. I am happy to put the order together for you, or to suggest "
  .. "something else if you tell me more about what you need. Just reply to this message and I will take it from "
  .. "there. Best wishes from all of us at the shop, and thank you again."

local CONTEXT = '[{"role":"buyer","text":"Hello, I am looking for a few things for the new office. Can you help?"},'
  .. '{"role":"agent","text":"Of course. Which items did you have in mind, and how soon do you need them?"},'
  .. '{"role":"buyer","text":"How much are item number %d and item number %d? Is there anything like them?"},'
  .. '{"role":"record","text":"{\\"order\\": \\"W17\\", \\"status\\": \\"sent\\", \\"total\\": 54.85}"}]'

local claims, seed, customers, is_opa, is_plain, head
local sent = 0
local threads = {}

--- @type integer
wrong = 0

--- @param thread table
function setup(thread)
  table.insert(threads, thread)
end

--- @param args string[]
function init(args)
  is_opa, claims, seed = args[1] == "opa", tonumber(args[2]), tonumber(args[3])
  is_plain, customers = args[4] == "plain", tonumber(args[5])
  math.randomseed(seed)
  head = string.format("POST %s HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\nAuthorization: Bearer %s\r\n",
    wrk.path, wrk.host, args[1])
end

--- @return string
function request()
  sent = sent + 1
  local a, b, c = math.random(claims), math.random(claims), math.random(claims)
  local prices = string.format("The first is £%d.99, the second £%d.99 and the third £%d.99.", a, b, c)
  local body = string.format(
    '{"action":{"description":"Quote three items","recipient":"buyer-%d-%d@example.org","message":"%s"},'
      .. '"claims":["item%d.price","item%d.price","item%d.price"]}',
    seed, sent, string.sub(prices .. WORDS, 1, 403), a, b, c)
  if is_plain then
    prices = string.format("Item number %d is £%d.99, item number %d is £%d.99 and item number %d is £%d.99.",
      a, a, b, b, c, c)
    local customer = ""
    if customers > 0 then
      local number = math.random(customers)
      customer = string.format('"customer":"customer%d",', number)
      prices = prices .. string.format(" The contract desk is £%d.50.", number)
    end
    body = string.format(
      '{"action":{%s"recipient":"buyer-%d-%d@example.org","message":"%s"},"context":' .. CONTEXT .. "}",
      customer, seed, sent, string.sub(prices .. WORDS, 1, 403), a, b)
  end
  body = is_opa and '{"input":' .. body .. "}" or body
  return head .. "Content-Length: " .. #body .. "\r\n\r\n" .. body
end

--- An answer is right if it is allowed exactly when it names no overdue claim.
--- @param status integer
--- @param body string
function response(status, _, body)
  -- Plain searches: a pattern would take a tenth of the machine from the server that is measured.
  local _, at = string.find(body, '"item', 1, true)
  local cites_any, expected = at ~= nil, true
  while at do
    expected = expected and tonumber(string.match(body, "^%d+", at + 1)) % OVERDUE_EVERY ~= 0
    _, at = string.find(body, '"item', at, true)
  end
  local verdict = expected and '"allowed":true' or '"allowed":false'
  if status ~= 200 or not cites_any or not string.find(body, verdict, 1, true) then
    wrong = wrong + 1
  end
end

--- @param summary table
--- @param latency table
function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.timeout + threads[1]:get("wrong")
  io.write(string.format('{"answers":%d,"seconds":%f,"p99_ms":%f,"wrong":%d}\n',
    summary.requests, summary.duration / 1e6, latency:percentile(99) / 1000, failed))
end
