//.kernel _ZTSZ5driftRN4sycl3_V15queueENS0_8nd_rangeILi1EEEP8ParticlefEUlNS0_7nd_itemILi1EEEE_
//.platform PVCXT
//.thread_config numGRF=128, numAcc=4, numSWSB=16
//.options_string "-emitCrossThreadOffR0Reloc -hashmovs 2052044811 1100079070 -hashmovs1 0 1 "
//.full_options "-emitLocation -autoGRFSelection -wideMulMadOpsEn -enableCoalesceScalarMoves -supportLSCImmScale 0 -hasRNEandDenorm -noStitchExternFunc -emitCrossThreadOffR0Reloc -preserver0 -abortOnSpill 4 -enableBCR -forceBCR -enableBundleCR 3 -freqBasedSpillCost 8 -freqBasedSpillCostFunc 1 -boundsChecking -presched-ctrl 6 -presched-rp 100 -nodpsendreorder -SBIDDepLoc -PVCSendWARWA -output -binary -dumpcommonisa -dumpcombinedcisa -dumpvisa -printHexFloatInAsm -noverifyCISA -enableHalfLSC -partialInt64 -noSendSrcDstOverlap -activeThreadsOnlyBarrier -generateDebugInfo -hashmovs 2052044811 1100079070 -hashmovs1 0 1 -GRFBumpUpNumber 2 "
//.instCount 47
//.RA type	LOCAL_ROUND_ROBIN_BC_RA
//.git-hash 

//.declare BuiltInR0 (0)  rf=r size=64 type=ud align=32 words (r0.0) IsBuiltin
//.declare  (1)  rf=r size=64 type=ud alias=BuiltInR0+0 align=32 words (r0.0) IsBuiltin
//.declare BuiltinA0 (2)  rf=a size=4 type=ud align=1 words (a0.0) IsBuiltin
//.declare BuiltinA0Dot2 (3)  rf=a size=4 type=ud align=1 words (a0.2) IsBuiltin
//.declare BuiltinSR0Dot1 (5)  rf=r size=4 type=ud align=2 words IsBuiltin
//.declare %null (10)  rf=r size=4 type=ud align=2 words
//.declare %local_id_x (13)  rf=r size=4 type=ud align=2 words (r0.13)
//.declare %local_id_y (14)  rf=r size=4 type=ud align=2 words (r0.14)
//.declare %local_size_x (15)  rf=r size=4 type=ud align=2 words (r0.9)
//.declare %local_size_y (16)  rf=r size=4 type=ud align=2 words (r0.10)
//.declare %group_id_x (17)  rf=r size=4 type=ud align=2 words (r0.1)
//.declare %group_id_y (18)  rf=r size=4 type=ud align=2 words (r0.6)
//.declare %group_id_z (19)  rf=r size=4 type=ud align=2 words (r0.7)
//.declare %group_count_x (20)  rf=r size=4 type=ud align=2 words (r0.11)
//.declare %group_count_y (21)  rf=r size=4 type=ud align=2 words (r0.12)
//.declare %tsc (22)  rf=r size=20 type=ud align=2 words
//.declare %arg (23)  rf=r size=0 type=ud align=32 words (r26.0)
//.declare %retval (24)  rf=r size=0 type=ud align=32 words (r26.0) Output
//.declare %sp (25)  rf=r size=8 type=uq align=4 words (r127.3)
//.declare %fp (26)  rf=r size=8 type=uq align=4 words (r127.2)
//.declare %sr0 (27)  rf=r size=16 type=ud align=2 words
//.declare %cr0 (28)  rf=r size=12 type=ud align=2 words
//.declare %ce0 (29)  rf=r size=4 type=ud align=2 words
//.declare %dbg0 (30)  rf=r size=8 type=ud align=2 words
//.declare implBufPtr (32)  rf=r size=8 type=uq align=4 words (r126.0)
//.declare localIdBufPtr (33)  rf=r size=8 type=uq align=4 words (r126.3)
//.declare %msg0 (34)  rf=r size=12 type=ud align=2 words
//.declare %scratchloc (35)  rf=r size=8 type=uq align=4 words (s0.7)
//.declare V0033 (43)  rf=r size=64 type=d alias=+0 align=32 words (r0.0)
//.declare V0034 (44)  rf=r size=8 type=uq align=4 words (r4.3)
//.declare V0035 (45)  rf=r size=4 type=f align=2 words (r4.8)
//.declare V0037 (47)  rf=r size=32 type=d alias=+0 align=32 words (r0.0)
//.declare V0038 (48)  rf=r size=12 type=d align=2 words (r4.0)
//.declare V0039 (49)  rf=r size=12 type=d align=2 words (r4.3)
//.declare V0040 (50)  rf=r size=64 type=w align=32 words (r1.0)
//.declare V0041 (51)  rf=r size=64 type=w align=32 words (r2.0)
//.declare V0042 (52)  rf=r size=64 type=w align=32 words (r3.0)
//.declare V0045 (55)  rf=r size=4 type=d align=32 words (r2.0)
//.declare V0047 (57)  rf=r size=64 type=uw alias=V0040+0 align=32 words (r1.0)
//.declare V0048 (58)  rf=r size=128 type=d align=32 words (r5.0)
//.declare V0049 (59)  rf=r size=8 type=q alias=V0034+0 align=4 words (r4.3)
//.declare V0051 (61)  rf=r size=128 type=ud alias=V0048+0 align=32 words (r5.0)
//.declare V0054 (64)  rf=r size=128 type=d align=32 words (r8.0)
//.declare V0055 (65)  rf=r size=128 type=d align=32 words (r11.0)
//.declare V0056 (66)  rf=r size=256 type=q align=32 words (r13.0)
//.declare V0057 (67)  rf=r size=256 type=uq alias=V0056+0 align=32 words (r13.0)
//.declare V0058 (68)  rf=r size=512 type=f align=32 words (r17.0)
//.declare V0059 (69)  rf=r size=128 type=f align=32 words (r25.0)
//.declare  (70)  rf=r size=64 type=ud align=32 words (r127.0)
//.declare  (71)  rf=r size=128 type=q align=32 words (r27.0)
//.declare  (72)  rf=r size=128 type=q align=32 words (r29.0)
//.declare  (73)  rf=r size=128 type=ud alias=+0 align=32 words (r27.0)
//.declare  (74)  rf=r size=128 type=ud alias=+0 align=32 words (r29.0)
//.declare  (75)  rf=r size=128 type=d alias=+0 align=32 words (r27.0)
//.declare  (76)  rf=r size=128 type=d alias=+0 align=32 words (r29.0)
//.declare r0 (77)  rf=r size=64 type=ud align=32 words (r0.0)
//.declare rtmp (78)  rf=r size=64 type=ud align=32 words (r127.0)
//.declare  (79)  rf=r size=128 type=ud align=32 words (r1.0)
//.declare  (80)  rf=r size=4 type=ud align=2 words (r126.0)
//.declare  (81)  rf=r size=64 type=ud align=32 words (r3.0)
//.declare  (82)  rf=r size=64 type=ud align=32 words (r4.0)
//.declare  (83)  rf=r size=4 type=ud align=2 words (r127.0)
//.declare  (84)  rf=r size=4 type=ud align=2 words (r126.0)
//.declare  (85)  rf=r size=4 type=ud align=2 words (r127.0)

// .inputs
// +----------+----------+--------+----------+------------------+
// | id       | type     |  bytes | at       | from             |
// +----------+----------+--------+----------+------------------+
// | V0040    | :w x 32  |   0x40 | r1       | pti[tid]+0x0     |
// | V0041    | :w x 32  |   0x40 | r2       | pti[tid]+0x40    |
// | V0042    | :w x 32  |   0x40 | r3       | pti[tid]+0x80    |
// | V0038    | :d x 3   |    0xC | r4       | cti+0x0          |
// | V0039    | :d x 3   |    0xC | r4+0xC   | cti+0xC          |
// | V0034    | :uq      |    0x8 | r4+0x18  | cti+0x18         |
// | V0035    | :f       |    0x4 | r4+0x20  | cti+0x20         |
// +----------+----------+--------+----------+------------------+


// B000: Preds:{},  Succs:{B001}
per_thread_prolog:
(W)     mov (16|M0)              r127.0<1>:ud  0x0:ud                                                //  ALU pipe: int; 
(W)     and (1|M0)               r127.2<1>:ud  r0.0<0;1,0>:ud    0xFFFFFFC0:ud                       //  ALU pipe: int; 
(W)     and (1|M0)               r127.0<1>:uw  r0.4<0;1,0>:uw    0xFF:uw                             //  ALU pipe: int; 
(W)     add (1|M0)               r127.2<1>:ud  r127.2<0;1,0>:ud  0x40:ud              {I@2}          //  ALU pipe: int; 
(W)     add (1|M0)               r127.2<1>:ud  r127.2<0;1,0>:ud  0x0:ud              {I@1}           //  R_SYM_ADDR_32: __INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0; ALU pipe: int; 
(W)     mad (1|M0)               r127.0<1>:ud  r127.2<0;0>:ud    r127.0<0;0>:uw    0xC0:uw              {I@1} //  ALU pipe: int; 

// File: /opt/intel/dpc/bin/compiler/../../include/sycl/detail/kernel_launch_helper.hpp

// Line 119
(W)     load.ugm.d32x32t.a32.ca.ca (1|M0)  r1:2 bti[255][r127:1]   {A@1,$0} // ex_desc:0xFF000000; desc:0x6228E500 // 
(W)     add (1|M0)               r126.0<1>:ud  r127.0<0;1,0>:ud  0x80:uw                             //  ALU pipe: int; 
(W)     load.ugm.d32x16t.a32.ca.ca (1|M0)  r3:1 bti[255][r126:1]   {A@1,$1} // ex_desc:0xFF000000; desc:0x6218D500 // 
(W)     mov (1|M0)               null<1>:ud    0x30433:ud                              {$1.src}      // 
(W)     mov (1|M0)               null<1>:ud    r127.0<0;1,0>:ud                                      // 
(W)     mov (1|M0)               null<1>:ud    r126.0<0;1,0>:ud                                      // 
        sync.nop                             null                             {I@1}                  // 
        sync.allrd                           ($0)                                                    // 
        nop                                                                                          // 
        nop                                                                                          // 
// B001: Preds:{B000},  Succs:{B002}
// cross_thread_prolog:
(W)     and (1|M0)               r127.0<1>:ud  r0.0<0;1,0>:ud    0xFFFFFFC0:ud                       //  ALU pipe: int; 
(W)     add (1|M0)               r127.0<1>:ud  r127.0<0;1,0>:ud  0x0:ud              {I@1}           //  R_SYM_ADDR_32: __INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0; ALU pipe: int; 
(W)     load.ugm.d32x16t.a32.ca.ca (1|M0)  r4:1 bti[255][r127:1]   {I@1,$2} // ex_desc:0xFF000000; desc:0x6218D500 // 
(W)     mov (1|M0)               null<1>:ud    0x30433:ud                              {$2.src}      // 
(W)     mov (1|M0)               null<1>:ud    r127.0<0;1,0>:ud                 {Compacted}          // 
        sync.nop                             null                             {Compacted,I@1}        // 
// B002: Preds:{B001},  Succs:{}
// _main:
(W)     or (1|M0)                cr0.0<1>:ud   cr0.0<0;1,0>:ud   0x4C0:uw              {Compacted,A@1} // $1

// File: /opt/intel/dpc/bin/compiler/../../include/sycl/__spirv/spirv_vars.hpp

// Line 96
(W)     mul (1|M0)               acc0.0<1>:d   r4.3<0;1,0>:d     r0.2<0;1,0>:uw   {Compacted,A@1,$2.dst} //  ALU pipe: int; $4
(W)     macl (1|M0)              r2.0<1>:d     r4.3<0;1,0>:d     r0.1<0;1,0>:d    {Compacted,$0.dst} //  ALU pipe: int; $6

// File: /src/particles.cpp

// Line 14
        mov (32|M0)              r11.0<1>:d    0:w                               {Compacted}         //  ALU pipe: int; $14

// File: /opt/intel/dpc/bin/compiler/../../include/sycl/__spirv/spirv_vars.hpp

// Line 96
        add3 (32|M0)             r5.0<1>:d     r2.0<0;0>:d       r1.0<1;0>:uw      r4.0<0>:d        {I@2} //  ALU pipe: int; $6

// File: /src/particles.cpp

// Line 14
(W)     mul (16|M0)              acc0.0<1>:ud  r5.0<1;1,0>:ud    0x18:uw              {I@1}          //  ALU pipe: int; $11
        mach (16|M0)             r8.0<1>:d     r5.0<1;1,0>:ud    0x18:ud                             //  ALU pipe: int; 
(W)     mul (16|M0)              acc0.0<1>:ud  r6.0<1;1,0>:ud    0x18:uw                             //  ALU pipe: int; $11
        mach (16|M16)            r9.0<1>:d     r6.0<1;1,0>:ud    0x18:ud                             //  ALU pipe: int; $13
        mul (16|M0)              r27.0<2>:ud   r5.0<1;1,0>:ud    0x18:uw                             //  ALU pipe: int; $9
        mul (16|M16)             r29.0<2>:ud   r6.0<1;1,0>:ud    0x18:uw                             //  ALU pipe: int; $10
        add (16|M0)              r27.1<2>:d    r8.0<1;1,0>:d     r11.0<1;1,0>:d   {I@5}              //  ALU pipe: int; $15
        add (16|M16)             r29.1<2>:d    r9.0<1;1,0>:d     r12.0<1;1,0>:d   {I@4}              //  ALU pipe: int; $16
        add (16|M0)              r13.0<1>:q    r27.0<1;1,0>:q    r4.3<0;1,0>:q    {Compacted,I@2}    //  ALU pipe: int; $17
        add (16|M16)             r15.0<1>:q    r29.0<1;1,0>:q    r4.3<0;1,0>:q    {Compacted,I@2}    //  ALU pipe: int; $17
        load.ugm.d32x4.a64 (32|M0)  r17:8       [r13:4]            {A@1,$3} // ex_desc:0x0; desc:0x8803580 // $18

// File: /opt/intel/dpc/bin/compiler/../../include/sycl/detail/kernel_launch_helper.hpp

// Line 119
(W)     mov (16|M0)              r127.0<1>:f   r0.0<1;1,0>:f                    {Compacted}          //  ALU pipe: float; $23

// File: /src/particles.cpp

// Line 14
        mad (32|M0)              r25.0<1>:f    r17.0<1;0>:f      r23.0<1;0>:f      r4.8<0>:f        {Compacted,$3.dst} //  ALU pipe: float; $19
        store.ugm.d32.a64 (32|M0)  [r13:4]      r25:2              {F@1,$4} // ex_desc:0x0; desc:0x8000584 // $20

// File: /opt/intel/dpc/bin/compiler/../../include/sycl/detail/kernel_launch_helper.hpp

// Line 119
(W)     send.gtwy (1|M0)         null     r127    null:0  0x0            0x02000010           {EOT,$5} // wr:1+0, rd:0; end of thread // $23
L592:
        nop                                                                                          // $23
(W)     mov (16|M0)              null<1>:ud    0x7A4FB80B:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x4191DFDE:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x0:ud                                                // 
(W)     mov (16|M0)              null<1>:ud    0x1:ud                                                // 


//.BankConflicts: 0
//.ByteRMWs: 0
//


//.numALUInst: 39
//.accSubDef: 0
//.accSubUse: 0
//.accSubCandidateDef: 0
//.accSubCandidateUse: 0
//
//
//.singlePipeAtOneDistNum: 6
//.allAtOneDistNum: 5
//.syncInstCount: 0
//.tokenReuseCount: 0
//.AfterWriteTokenDepCount: 3
//.AfterReadTokenDepCount: 0
