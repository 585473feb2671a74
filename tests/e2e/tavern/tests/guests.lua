local guests = {}

function guests.seat(client, name)
  client:sit { name = name }
  return client
end

return guests
