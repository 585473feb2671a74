/* A table in CSV or JSON. */
#include "complaints.h"
#include "table_reading.h"

static void sow(void) {
    add_seed(
        LITERAL("name,duration_ms,max_stacks,modifiers,tags\na,100,2,b+1,c\nb,200,3,a*2,c|a\n"));
    add_seed(LITERAL("name;hp;speed;route\na;100;2,5;1 1|2 0\nb;200;3;\n"));
    add_seed(LITERAL("id\tprice\tweight\tcooldown\tbecomes\n1\t0\t0.5\t9\t9\n9\t1\t-1\t0\t1\n"));
    add_seed_in_two_encodings(
        "name,duration_ms,period_ms,effect,amount,refresh,modifiers,tags,blocked_by,diminish\r\n"
        "poison,\"12,000\",1500 "
        "ms,damage,1.2E+02,extend,speed-30%|attack*1.5,bane|dot,ward,fear\r\n"
        "ward,never,-,shield,299.99999999999994,,\"max_hp+\"\"1\",ward,,\r\n");
    add_seed(
        LITERAL("Monsters\n##var\tName\tHP\tAttack cooldown (ms)\tdrive\troute\tbrain\tskills\n"
                "\twolf\t1 500\t900\tevent\t5 0|5 -2,5\tmelee\tbite\n#\tx\n"));
    add_seed(LITERAL("id;price;rarity;weight;cooldown;is_bound;story;tags;becomes\n"
                     "1;10;rare;2,5;never;yes;\"caf\xe9\nau lait\";a|b;2\n2;0;;-1;5;x;#REF!;;1\n"));
    add_seed(
        LITERAL("name,phases,pack,rules\nimp,a|b,imps within 5,\"in a, below 30% hp, enter b and "
                "call two imps, up to 4 | every 5 to 8 s, heal 2.5%; 3 foes within 5: forget "
                "threat. target has \"\"x y\"\", use z on a random foe\"\n"));
    add_seed(LITERAL("name,range,radius,area,arc,cast_ms,cost,healing\na,5,2,ground,,900,-1,7\n"
                     "b,,3,,90,,2.5,\n"));
    add_seed(LITERAL("cs\n,,c,#,s\n,Id,Price,Story,Part1,Part2,[odds,,odds]\n,int,int,str,int[]\n"
                     ",No,Gold,Tale\ns,1,2,x,\"[1,0]\",1,25%,4e-4;1,\"0,5\"\n#,2\n"));
    add_seed(LITERAL("id|price|stroy\n7|\xa3\xb1|\xd6\xd0\xce\xc4\n"));
    add_seed(LITERAL(
        "{\"items\": [{\"id\": 1, \"price\": 5e3, \"tags\": [\"a\", 2], \"story\": \"\\u00e9\",\n"
        "\"is_bound\": true, \"weight\": -9223372036854775.807, \"grants\": null},]}"));
    add_seed(
        LITERAL("[{\"name\": \"a\", \"max_stacks\": 3, \"hooks\": [], \"offline\": \"run\"}]"));
}

const fuzz_target table_target = {"table", 4096, table_reading_set_up, sow, table_reading_run};
