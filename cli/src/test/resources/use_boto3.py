"""Uses a node's DynamoDB port as a boto3 application does.

usage: use_boto3.py URL [CA_FILE]
"""
import os
import sys
from decimal import Decimal

os.environ.update(AWS_EC2_METADATA_DISABLED="true", AWS_CONFIG_FILE=os.devnull, no_proxy="*")
os.environ.pop("AWS_PROFILE", None)

import boto3
from boto3.dynamodb.conditions import Attr, Key
from boto3.dynamodb.types import Binary

db = boto3.resource(
    "dynamodb",
    endpoint_url=sys.argv[1],
    verify=sys.argv[2] if len(sys.argv) > 2 else None,
    region_name="eu-west-1",
    aws_access_key_id="any",
    aws_secret_access_key="any",
)
client = db.meta.client
table = db.create_table(
    TableName="songs",
    BillingMode="PAY_PER_REQUEST",
    AttributeDefinitions=[
        {"AttributeName": "artist", "AttributeType": "S"},
        {"AttributeName": "track", "AttributeType": "N"},
    ],
    KeySchema=[
        {"AttributeName": "artist", "KeyType": "HASH"},
        {"AttributeName": "track", "KeyType": "RANGE"},
    ],
)
table.wait_until_exists()
assert ":eu-west-1:" in table.table_arn, table.table_arn

key = {"artist": "Björk", "track": 0}
song = dict(key, tags={"a", "b"}, cover=Binary(b"\0\xff"), more={"x": [None, True, Decimal("1.5")]})
table.put_item(Item=song)
assert table.get_item(Key=key, ConsistentRead=True)["Item"] == song
try:
    table.put_item(Item=song, ConditionExpression=Attr("artist").not_exists())
    sys.exit("the condition held")
except client.exceptions.ConditionalCheckFailedException:
    pass

updated = table.update_item(
    Key=key,
    UpdateExpression="ADD plays :one DELETE tags :a",
    ExpressionAttributeValues={":one": 1, ":a": {"a"}},
    ReturnValues="UPDATED_NEW",
)
assert updated["Attributes"] == {"plays": 1, "tags": {"b"}}, updated

with table.batch_writer() as batch:
    for track in range(1, 60):
        batch.put_item(Item={"artist": "Björk", "track": track})
pages = client.get_paginator("query").paginate(
    TableName="songs",
    KeyConditionExpression=Key("artist").eq("Björk") & Key("track").gte(10),
    ScanIndexForward=False,
    Limit=7,
)
assert [item["track"] for page in pages for item in page["Items"]] == list(range(59, 9, -1))
assert table.scan(Select="COUNT", FilterExpression=Attr("plays").exists())["Count"] == 1

table.delete()
table.wait_until_not_exists()
print("done")
